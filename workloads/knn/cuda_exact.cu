// Fits the kernels of exact/ to the problem and the device, and launches those that a batch of
// queries may need.

#include "workloads/knn/cuda_exact.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <type_traits>

#include "frameworks/cuda/call_stream.hpp"
#include "harness/core/error.hpp"
#include "kernels/cuda/launch_limit.hpp"
#include "kernels/cuda/resident_kernel.cuh"
#include "kernels/cuda/runtime.hpp"
#include "workloads/knn/exact/merge_slices.cuh"
#include "workloads/knn/exact/register_search.cuh"
#include "workloads/knn/exact/tiled_search.cuh"

namespace bench::knn {
namespace exact {
namespace {

constexpr std::int64_t kMostPartialBytes = 64'000'000;

template <class T>
using Search = cuda::ResidentKernel<Job<T>>;

template <class T>
std::int64_t queue_bytes(std::int64_t k) {
  return WarpQueue<T>::slots(k) * sizeof(Candidate<T>);
}

/// How many queues fit in a block's shared memory beside its two strips.
template <class T, Method kMethod>
int fitting_queries(std::int64_t k) {
  constexpr int kPlanBytes = 256;
  const std::int64_t free =
      cuda::properties().sharedMemPerBlockOptin - 2 * sizeof(Strip<T, kMethod>) - kPlanBytes;
  const int fit = std::min<std::int64_t>(free / queue_bytes<T>(k), +Strip<T, kMethod>::kQueries);
  // With some of its warps idle, the wide kernel is no faster than the narrow one.
  return kMethod == Method::wide && fit < Strip<T, kMethod>::kQueries ? 0 : fit;
}

template <class T, Method kMethod>
Search<T> tiled_search(std::int64_t k) {
  const int queries = fitting_queries<T, kMethod>(k);
  if (queries == 0) return {};
  return {search_tiles<T, kMethod>, kTiledThreads,
          2 * sizeof(Strip<T, kMethod>) + queries * queue_bytes<T>(k)};
}

template <class T, int kDim>
Search<T> register_search_for(std::int64_t k) {
  if (sizeof(RegisterTile<T, kDim>) > cuda::properties().sharedMemPerBlockOptin) return {};
  return {k <= 8 ? search_in_registers<T, kDim, 8> : search_in_registers<T, kDim, 16>,
          kRegisterThreads, sizeof(RegisterTile<T, kDim>)};
}

template <class T>
Search<T> register_search(const Sizes& sizes) {
  if (sizes.dim > 16 || sizes.k > 16 || sizes.train_size > kMaxSliceRows) return {};
  return sizes.dim <= 4 ? register_search_for<T, 4>(sizes.k) : register_search_for<T, 16>(sizes.k);
}

/// Of one query, if every training row in turn is its nearest so far.
template <class T>
cuda::Effort effort_per_query(const Sizes& sizes, int queries_per_block) {
  const double rows = sizes.train_size;
  const double columns = round_up(sizes.dim, 16);
  return {.instructions = rows * (4 * columns + 400 + sizes.k) + 4.0 * sizes.k * sizes.k,
          .f64_instructions = std::is_same_v<T, double> ? 2 * rows * columns : 0,
          .bytes = rows * sizes.dim * sizeof(T) / queries_per_block};
}

}  // namespace
}  // namespace exact

template <class T>
struct ExactSearch<T>::State {
  using Method = exact::Method;

  Sizes sizes;
  exact::Search<T> registers = exact::register_search<T>(sizes);
  exact::Search<T> narrow = exact::tiled_search<T, Method::narrow>(sizes.k);
  exact::Search<T> wide = exact::tiled_search<T, Method::wide>(sizes.k);
  exact::Search<T> merge;
  exact::Planner planner = make_planner();
  cuda::Buffer<exact::Candidate<T>> partial;
  std::int64_t batch_size;

  explicit State(const Problem& problem) : sizes(sizes_of(problem)) {
    if (!narrow || sizes.dim > std::numeric_limits<int>::max() / 2) {
      throw Unsupported("k " + std::to_string(sizes.k) + " with dim " + std::to_string(sizes.dim) +
                        " is more than a block's shared memory holds; k up to 1024 always fits");
    }
    merge = {exact::merge_slices<T>, cuda::kWarpSize,
             static_cast<std::size_t>(exact::queue_bytes<T>(sizes.k))};
    partial = cuda::Buffer<exact::Candidate<T>>(planner.partial_lists * sizes.k);
    batch_size = cuda::items_per_launch(problem.max_launch_ms, sizes.query_size,
                                        exact::effort_per_query<T>(sizes, planner.narrow.queries));
    if (planner.fewest_slices() > 1) {
      batch_size = std::min(batch_size, planner.partial_lists / planner.fewest_slices());
    }
  }

  exact::Planner make_planner() const {
    const std::int64_t list_bytes = sizes.k * sizeof(exact::Candidate<T>);
    const std::int64_t most_lists = sizes.query_size * ceil_div(sizes.train_size, exact::kTileRows);
    return {
        .train_size = sizes.train_size,
        .k = sizes.k,
        .registers_from = registers
                              ? cuda::properties().multiProcessorCount * exact::kRegisterQueries<T>
                              : std::numeric_limits<std::int64_t>::max(),
        .narrow = {exact::fitting_queries<T, Method::narrow>(sizes.k), narrow.blocks()},
        .wide = {exact::fitting_queries<T, Method::wide>(sizes.k), wide.blocks()},
        .partial_lists = std::min(exact::kMostPartialBytes / list_bytes, most_lists),
    };
  }

  void search(const Call& call, const cuda::RowList& list, std::int64_t queries) const {
    cuda::for_each_launch(queries, batch_size, [&](std::int64_t first, std::int64_t count) {
      const exact::Job<T> job{
          data_of<T>(call), sizes, {list, first, count}, planner, partial.data()};
      if (list.rows == nullptr) {
        launch_planned(job, cuda::stream_of(call));
      } else {
        launch_possible(job, cuda::stream_of(call));
      }
    });
  }

  void launch_planned(const exact::Job<T>& job, cudaStream_t stream) const {
    const exact::Plan plan = planner.plan(job.batch.most);
    if (plan.method == Method::registers) {
      registers.launch(job, stream, ceil_div(job.batch.most, exact::kRegisterQueries<T>));
      return;
    }
    (plan.method == Method::wide ? wide : narrow).launch(job, stream, plan.items());
    if (plan.slices > 1) merge.launch(job, stream, job.batch.most);
  }

  /// The kernels that the list's length does not call for return at once.
  void launch_possible(const exact::Job<T>& job, cudaStream_t stream) const {
    const Method at_most = planner.method(job.batch.most);
    if (at_most == Method::registers) registers.launch(job, stream);
    if (at_most != Method::narrow && wide) wide.launch(job, stream);
    narrow.launch(job, stream);
    merge.launch(job, stream, job.batch.most);
  }
};

template <class T>
ExactSearch<T>::ExactSearch(const Problem& problem) : state_(std::make_unique<State>(problem)) {}

template <class T>
ExactSearch<T>::~ExactSearch() = default;

template <class T>
void ExactSearch<T>::run(const Call& call) {
  state_->search(call, {}, state_->sizes.query_size);
}

template <class T>
void ExactSearch<T>::run(const Call& call, const cuda::RowList& queries) {
  state_->search(call, queries, queries.capacity);
}

template class ExactSearch<float>;
template class ExactSearch<double>;

}  // namespace bench::knn
