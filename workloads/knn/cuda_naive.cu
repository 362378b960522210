// A thread per query walks the training set, and keeps its k nearest so far, sorted, in global
// memory.

#include <cstdint>
#include <type_traits>

#include "frameworks/cuda/call_stream.hpp"
#include "harness/core/registry.hpp"
#include "kernels/cuda/launch_limit.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/math.hpp"
#include "workloads/knn/plain_distance.hpp"
#include "workloads/knn/workload.hpp"

namespace bench::knn {
namespace {

constexpr int kThreads = 256;

struct Range {
  std::int64_t first;
  std::int64_t count;
};

__device__ std::int64_t vote(const std::int64_t* labels, const std::int64_t* rows, std::int64_t k) {
  std::int64_t winner = 0;
  std::int64_t most = 0;
  for (std::int64_t i = 0; i < k; ++i) {
    const std::int64_t label = labels[rows[i]];
    std::int64_t votes = 0;
    for (std::int64_t j = i; j < k; ++j) votes += labels[rows[j]] == label;
    if (votes > most || (votes == most && label < winner)) {
      winner = label;
      most = votes;
    }
  }
  return winner;
}

/// Carries on from the queues that the training rows before `rows` left.
template <class T>
__global__ void search_per_query(Data<T> data, Sizes sizes, Range queries, Range rows, T* queues) {
  const std::int64_t offset = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (offset >= queries.count) return;
  const std::int64_t query = queries.first + offset;
  const T* point = data.queries + query * sizes.dim;
  T* distances = queues + query * sizes.k;
  std::int64_t* nearest = data.neighbors + query * sizes.k;

  for (std::int64_t row = rows.first; row < rows.first + rows.count; ++row) {
    const T distance = plain_distance(point, data.train + row * sizes.dim, sizes);
    if (row >= sizes.k && distance >= distances[sizes.k - 1]) continue;
    std::int64_t place = min(row, sizes.k - 1);
    for (; place > 0 && distance < distances[place - 1]; --place) {
      distances[place] = distances[place - 1];
      nearest[place] = nearest[place - 1];
    }
    distances[place] = distance;
    nearest[place] = row;
  }
}

template <class T>
__global__ void vote_per_query(Data<T> data, Sizes sizes, Range queries, const T* queues) {
  const std::int64_t offset = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (offset >= queries.count) return;
  const std::int64_t query = queries.first + offset;
  const std::int64_t first = query * sizes.k;
  data.predictions[query] = vote(data.labels, data.neighbors + first, sizes.k);
  for (std::int64_t i = first; data.scores != nullptr && i < first + sizes.k; ++i) {
    data.scores[i] = score_of(queues[i], sizes.metric);
  }
}

template <class T>
class Naive final : public Kernel {
 public:
  explicit Naive(const Problem& problem)
      : sizes_(sizes_of(problem)), queues_(sizes_.query_size * sizes_.k) {
    // A query's vote costs about as much as k rows that each go to the front of its queue.
    cuda::Effort per_query = effort_per_row(sizes_.k);
    per_query.serial_loads = 0;
    query_step_ = cuda::items_per_launch(problem.max_launch_ms, sizes_.query_size, per_query);
    row_step_ = cuda::items_per_launch(problem.max_launch_ms, sizes_.train_size,
                                       effort_per_row(query_step_));
  }

  void run(const Call& call) override {
    const Data<T> data = data_of<T>(call);
    cudaStream_t stream = cuda::stream_of(call);
    cuda::for_each_launch(sizes_.query_size, query_step_, [&](auto first_query, auto query_count) {
      const Range queries{first_query, query_count};
      const unsigned blocks = ceil_div(query_count, kThreads);
      cuda::for_each_launch(sizes_.train_size, row_step_, [&](auto first_row, auto row_count) {
        search_per_query<<<blocks, kThreads, 0, stream>>>(data, sizes_, queries,
                                                          {first_row, row_count}, queues_.data());
      });
      vote_per_query<<<blocks, kThreads, 0, stream>>>(data, sizes_, queries, queues_.data());
    });
    cuda::check(cudaGetLastError(), "launching the search");
  }

 private:
  /// Of one training row that goes to the front of this many queues.
  cuda::Effort effort_per_row(double queries) const {
    const double columns = (sizes_.metric == Metric::cosine ? 2.0 : 1.0) * sizes_.dim;
    const double accesses = columns + 4.0 * sizes_.k;
    return {.instructions = 8 * queries * accesses,
            .f64_instructions = std::is_same_v<T, double> ? 2 * queries * accesses : 0,
            .bytes = cuda::kSectorBytes * queries * accesses,
            .serial_loads = columns + sizes_.k};
  }

  Sizes sizes_;
  cuda::Buffer<T> queues_;
  std::int64_t query_step_;
  std::int64_t row_step_;
};

const Registration kNaive(Implementation{
    .workload = "knn",
    .name = "cuda-naive",
    .device = "cuda",
    .summary = "a thread per query, its queue in global memory",
    .setup = setup_by_precision<Naive>,
});

}  // namespace
}  // namespace bench::knn
