// The search library on the CPU. Building the index is part of the timed call.
#include <optional>

#include "bench/search.hpp"
#include "harness/core/registry.hpp"
#include "workloads/cosine/workload.hpp"

namespace bench::cosine {
namespace {

template <class T>
class OpenMp final : public Kernel {
 public:
  explicit OpenMp(const Problem& problem) : sizes_(sizes_of(problem)) {
    if (sizes_.count == 0) return;
    const auto pairs = sizes_.among == Among::all ? search::Pairs::others : search::Pairs::earlier;
    index_.emplace(search::kScalarOf<T>, sizes_.count, sizes_.dim,
                   search::Options{.metric = search::Metric::cosine,
                                   .pairs = pairs,
                                   .threads = problem.threads,
                                   .copies_corpus = false,
                                   .checks_values = false,
                                   .is_searched_once = true});
    index_->reserve(sizes_.count, 1);
  }

  void run(const Call& call) override {
    if (!index_) return;
    const Data<T> data = data_of<T>(call);
    const search::Table vectors(data.vectors, sizes_.count, sizes_.dim);
    index_->build(vectors);
    index_->search(vectors, 1, {.ids = data.match, .scores = data.similarity});
    for (std::int64_t row = 0; row < sizes_.count; ++row) {
      data.match_id[row] = data.match[row] == kNoMatch ? kNoMatch : data.ids[data.match[row]];
    }
  }

  std::string path() const override { return index_ ? std::string(index_->path()) : ""; }

 private:
  Sizes sizes_;
  /// Empty without vectors.
  std::optional<search::Index> index_;
};

const Registration kOpenMp(Implementation{
    .workload = "cosine",
    .name = "openmp",
    .device = "cpu",
    .summary = "normalises once, filters each pair once in SIMD tiles, measures the rest exactly",
    .setup = setup_by_precision<OpenMp>});

}  // namespace
}  // namespace bench::cosine
