// The search library on the CPU. Building the index is part of the timed call.
#include "bench/search.hpp"
#include "harness/core/registry.hpp"
#include "workloads/knn/workload.hpp"

namespace bench::knn {
namespace {

template <class T>
class OpenMp final : public Kernel {
 public:
  explicit OpenMp(const Problem& problem)
      : sizes_(sizes_of(problem)),
        index_(search::kScalarOf<T>, sizes_.train_size, sizes_.dim,
               {.metric = static_cast<search::Metric>(sizes_.metric),
                .threads = problem.threads,
                .copies_corpus = false,
                .checks_values = false,
                .is_searched_once = true}) {
    index_.reserve(sizes_.query_size, sizes_.k);
  }

  void run(const Call& call) override {
    const Data<T> data = data_of<T>(call);
    index_.build({data.train, sizes_.train_size, sizes_.dim});
    index_.search({data.queries, sizes_.query_size, sizes_.dim}, sizes_.k,
                  {.ids = data.neighbors,
                   .scores = data.scores,
                   .labels = data.labels,
                   .votes = data.predictions});
  }

  std::string path() const override { return std::string(index_.path()); }

 private:
  Sizes sizes_;
  search::Index index_;
};

const Registration kOpenMp(Implementation{
    .workload = "knn",
    .name = "openmp",
    .device = "cpu",
    .summary = "SIMD tiles of rounded products rule out most rows; the rest are measured exactly",
    .setup = setup_by_precision<OpenMp>});

}  // namespace
}  // namespace bench::knn
