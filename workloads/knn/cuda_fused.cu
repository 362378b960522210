// Tensor cores narrow each query down to a few candidates, which are then measured exactly. The
// plain fused search takes the queries that have too many, and the problems that are too small,
// unless a table of all distances is faster.

#include <optional>

#include "frameworks/cuda/call_stream.hpp"
#include "harness/core/error.hpp"
#include "harness/core/registry.hpp"
#include "workloads/knn/cuda_exact.hpp"
#include "workloads/knn/cuda_resident.cuh"
#include "workloads/knn/cuda_table.hpp"
#include "workloads/knn/cuda_vote.cuh"
#include "workloads/knn/workload.hpp"
#include "workloads/search/cuda_search.cuh"

namespace bench::knn {
namespace {

template <class T>
struct Classify {
  struct Measure {
    T squares;

    __device__ void add(T query, T row) { squares = fma(query - row, query - row, squares); }
    template <int kLanes>
    __device__ T total() const {
      return search::group_sum<kLanes>(squares);
    }
  };

  Data<T> data;

  __device__ void write(std::int64_t query, const search::Finalist<T>* best, int k) const {
    for (int i = cuda::lane_index(); i < k; i += cuda::kWarpSize) {
      data.neighbors[query * k + i] = best[i].row;
    }
    const std::int64_t winner = warp_vote(k, [&](int i) { return data.labels[best[i].row]; });
    if (cuda::lane_index() == 0) data.predictions[query] = winner;
  }
};

template <class T>
class Fused final : public Kernel {
 public:
  explicit Fused(const Problem& problem) {
    const Sizes sizes = sizes_of(problem);
    if (sizes.metric != Metric::euclidean || problem.outputs.contains("scores")) {
      throw Unsupported("only the euclidean metric, without scores");
    }
    const search::SearchShape shape{.rows = sizes.train_size,
                                    .queries = sizes.query_size,
                                    .dim = sizes.dim,
                                    .k = sizes.k,
                                    .precision = dtype_of<T>()};
    if (ResidentSearch<T>::suits(problem)) {
      resident_.emplace(problem);
    } else if (const auto plan = search::choose_filter(shape, problem)) {
      filtered_.emplace(shape, *plan, problem);
    } else if (TableSearch<T>::suits(problem)) {
      table_.emplace(problem);
    }
    if (!table_) exact_.emplace(problem);
  }

  void run(const Call& call) override {
    const Data<T> data = data_of<T>(call);
    const cudaStream_t stream = cuda::stream_of(call);
    if (resident_) {
      exact_->run(call, resident_->run(data, stream));
    } else if (filtered_) {
      exact_->run(call, filtered_->run(data.train, data.queries, Classify<T>{data}, stream));
    } else if (table_) {
      table_->run(data, stream);
    } else {
      exact_->run(call);
    }
  }

 private:
  std::optional<ExactSearch<T>> exact_;
  std::optional<ResidentSearch<T>> resident_;
  std::optional<search::FilteredSearch<T>> filtered_;
  std::optional<TableSearch<T>> table_;
};

const Registration kFused(Implementation{
    .workload = "knn",
    .name = "cuda-fused",
    .device = "cuda",
    .summary = "a filter on tensor cores, then exact distances to the few rows left",
    .setup = setup_by_precision<Fused>,
    .more_sources = {"workloads/knn/cuda_exact.cu", "workloads/knn/cuda_resident.cu",
                     "workloads/knn/cuda_table.cu", "workloads/search/"},
});

}  // namespace
}  // namespace bench::knn
