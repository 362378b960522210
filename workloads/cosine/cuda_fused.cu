// Among unit vectors the most similar is the nearest, so the tensor-core filter for distances
// serves here too. It scores each pair once. The plain fused search takes the rows that have too
// many candidates, and the problems that are too small.

#include <optional>

#include "frameworks/cuda/call_stream.hpp"
#include "harness/core/registry.hpp"
#include "workloads/cosine/cuda_exact.hpp"
#include "workloads/cosine/cuda_outputs.cuh"
#include "workloads/cosine/workload.hpp"
#include "workloads/search/cuda_search.cuh"

namespace bench::cosine {
namespace {

template <class T>
struct Match {
  /// Minus the similarity.
  struct Measure {
    T dot;
    T query_squares;
    T row_squares;

    __device__ void add(T query, T row) {
      dot = fma(query, row, dot);
      query_squares = fma(query, query, query_squares);
      row_squares = fma(row, row, row_squares);
    }
    template <int kLanes>
    __device__ T total() const {
      using search::group_sum;
      return -group_sum<kLanes>(dot) /
             (sqrt(group_sum<kLanes>(query_squares)) * sqrt(group_sum<kLanes>(row_squares)));
    }
  };

  Data<T> data;

  __device__ void write(std::int64_t row, const search::Finalist<T>* best, int count) const {
    if (cuda::lane_index() != 0) return;
    if (count == 0) {
      write_match(data, row, kNoMatch, T{0});
    } else {
      write_match(data, row, best->row, -best->measure);
    }
  }
};

template <class T>
class Fused final : public Kernel {
 public:
  explicit Fused(const Problem& problem) : exact_(problem) {
    const Sizes sizes = sizes_of(problem);
    const search::SearchShape shape{
        .rows = sizes.count,
        .queries = sizes.count,
        .dim = sizes.dim,
        .precision = dtype_of<T>(),
        .pairs = sizes.among == Among::all ? search::Pairs::others : search::Pairs::earlier,
        .unit = true};
    if (const auto plan = search::choose_filter(shape, problem)) {
      filtered_.emplace(shape, *plan, problem);
    }
  }

  void run(const Call& call) override {
    if (!filtered_) return exact_.run(call);
    const Data<T> data = data_of<T>(call);
    exact_.run(call,
               filtered_->run(data.vectors, data.vectors, Match<T>{data}, cuda::stream_of(call)));
  }

 private:
  ExactSearch<T> exact_;
  std::optional<search::FilteredSearch<T>> filtered_;
};

const Registration kFused(Implementation{
    .workload = "cosine",
    .name = "cuda-fused",
    .device = "cuda",
    .summary = "a filter on tensor cores, then exact similarities to the few rows left",
    .setup = setup_by_precision<Fused>,
    .more_sources = {"workloads/cosine/cuda_exact.cu", "workloads/search/"},
});

}  // namespace
}  // namespace bench::cosine
