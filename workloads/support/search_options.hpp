#pragma once

#include <optional>

#include "bench/search.hpp"
#include "harness/core/implementation.hpp"

namespace bench {

/// For an index that is built inside each timed call, from values that the harness has checked.
inline search::Options search_options(const Problem& problem, std::optional<int> gpu,
                                      search::Metric metric,
                                      search::Pairs pairs = search::Pairs::all) {
  using enum search::TensorCores;
  const std::string choice = gpu ? problem.params.text("tensor_cores") : "auto";
  return {.metric = metric,
          .pairs = pairs,
          .gpu = gpu,
          .threads = problem.threads,
          .copies_corpus = false,
          .checks_values = false,
          .is_searched_once = true,
          .tensor_cores = choice == "on"         ? on
                          : choice == "portable" ? portable
                          : choice == "off"      ? off
                                                 : automatic,
          .max_launch_ms = problem.max_launch_ms};
}

/// For Implementation::more_sources: the GPU search's files that every caller uses, and `more`.
inline std::vector<std::string> search_sources(std::vector<std::string> more) {
  more.insert(more.end(), {"corpus", "tensor_filter/"});
  for (std::string& source : more) source.insert(0, "kernels/search/cuda/");
  return more;
}

}  // namespace bench
