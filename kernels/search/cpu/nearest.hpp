// Exact nearest neighbours on the CPU. Cheap products of rounded points, with a proven bound on
// their error, rule out most pairs; the rest are measured exactly. The answer is always that of
// measuring every pair, whatever the data and the number of threads. See docs/cpu-search.md.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/search/cpu/pass.hpp"
#include "kernels/search/engine.hpp"

namespace bench::search::cpu {

template <class T>
class NearestSearch {
 public:
  NearestSearch(const CorpusShape& corpus, const Options& options, int threads);

  /// The rows of all runs until the next build.
  void build(const Points<T>& rows);
  void reserve(std::int64_t queries, std::int64_t k);
  void run(const Task<T>& task);

  /// The pass that gave the latest answer, or else the one that will try first.
  std::string_view path() const { return path_; }

 private:
  /// A way to search. Its rows are encoded by the first run that needs them, and then kept.
  struct Stage {
    std::string_view path;
    std::optional<Filter> filter;
    std::optional<CodedRows> rows;
    /// Null unless it suits the reserved sizes.
    std::unique_ptr<Pass<T>> pass;
  };

  bool suits(const Stage& stage) const;

  Sizes sizes_;
  int threads_;
  bool is_searched_once_;
  bool is_forced_ = false;
  /// Coarsest filter first. Each hands over to the next if the data defeats it; the last has none.
  std::vector<Stage> stages_;
  Frame<T> frame_;
  std::string_view path_;
};

}  // namespace bench::search::cpu
