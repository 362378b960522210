// Measures every pair, in the order of the columns. This file fits the kernels to the sizes and the
// device, and launches those that a batch of queries may need.

#include <algorithm>
#include <string>

#include "kernels/cuda/launch_limit.hpp"
#include "kernels/cuda/resident_kernel.cuh"
#include "kernels/out_of_memory.hpp"
#include "kernels/search/cuda/brute_force/merge_slices.cuh"
#include "kernels/search/cuda/brute_force/tiled_search.cuh"
#include "kernels/search/cuda/path.cuh"

namespace bench::search::gpu {
namespace brute {
namespace {

constexpr std::int64_t kMostPartialBytes = 64'000'000;

template <class T>
using Kernel = cuda::ResidentKernel<Job<T>>;

template <class T>
std::int64_t queue_bytes(std::int64_t k) {
  return WarpQueue<T>::slots(k) * sizeof(Neighbor<T>);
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
Kernel<T> tiled_search(std::int64_t k) {
  const int queries = fitting_queries<T, kMethod>(k);
  if (queries == 0) return {};
  return {search_tiles<T, kMethod>, kTiledThreads,
          2 * sizeof(Strip<T, kMethod>) + queries * queue_bytes<T>(k)};
}

/// Of one query, if every row in turn is its nearest so far.
cuda::Effort effort_per_query(const SearchShape& shape, int queries_per_block) {
  const double rows = shape.rows;
  const double columns = round_up(shape.dim, 16);
  return {.instructions = rows * (4 * columns + 400 + shape.k) + 4.0 * shape.k * shape.k,
          .f64_instructions = shape.value_bytes == 8 ? 2 * rows * columns : 0,
          .bytes = rows * shape.dim * shape.value_bytes / queries_per_block};
}

template <class T>
class BruteForce final : public Path<T> {
 public:
  explicit BruteForce(const Setting<T>& setting) : shape_(setting.shape) {
    if (!narrow_) {
      throw OutOfMemory("k " + std::to_string(shape_.k) +
                        " is more than a block's shared memory holds; k up to 1024 always fits");
    }
    merge_ = {merge_slices<T>, kWarpSize, static_cast<std::size_t>(queue_bytes<T>(shape_.k))};
    partial_ = setting.scratch.template take<Neighbor<T>>(planner_.partial_lists * shape_.k);
    batch_size_ = cuda::items_per_launch(setting.max_launch_ms, shape_.queries,
                                         effort_per_query(shape_, planner_.narrow.queries));
    if (planner_.fewest_slices() > 1) {
      batch_size_ = std::min(batch_size_, planner_.partial_lists / planner_.fewest_slices());
    }
  }

  void run(const Search<T>& search, QueryList leftovers, cudaStream_t stream) const override {
    cuda::for_each_launch(shape_.queries, batch_size_, [&](std::int64_t first, std::int64_t count) {
      const Job<T> job{search, {leftovers, first, count}, planner_, partial_};
      if (leftovers.queries == nullptr) {
        launch_planned(job, stream);
      } else {
        launch_possible(job, stream);
      }
    });
  }

 private:
  Planner make_planner() const {
    const std::int64_t list_bytes = shape_.k * sizeof(Neighbor<T>);
    const std::int64_t most_lists = shape_.queries * ceil_div(shape_.rows, kTileRows);
    return {.row_count = shape_.rows,
            .k = shape_.k,
            .narrow = {fitting_queries<T, Method::narrow>(shape_.k), narrow_.blocks()},
            .wide = {fitting_queries<T, Method::wide>(shape_.k), wide_.blocks()},
            .partial_lists = std::min(kMostPartialBytes / list_bytes, most_lists)};
  }

  void launch_planned(const Job<T>& job, cudaStream_t stream) const {
    const Plan plan = planner_.plan(job.batch.most);
    (plan.method == Method::wide ? wide_ : narrow_).launch(job, stream, plan.items());
    if (plan.slices > 1) merge_.launch(job, stream, job.batch.most);
  }

  /// The kernels that the list's length does not call for return at once.
  void launch_possible(const Job<T>& job, cudaStream_t stream) const {
    if (planner_.method(job.batch.most) == Method::wide) wide_.launch(job, stream);
    narrow_.launch(job, stream);
    merge_.launch(job, stream, job.batch.most);
  }

  SearchShape shape_;
  Kernel<T> narrow_ = tiled_search<T, Method::narrow>(shape_.k);
  Kernel<T> wide_ = tiled_search<T, Method::wide>(shape_.k);
  Kernel<T> merge_;
  Planner planner_ = make_planner();
  Neighbor<T>* partial_;
  std::int64_t batch_size_;
};

}  // namespace
}  // namespace brute

template <class T>
std::unique_ptr<Path<T>> plan_brute_force(const Setting<T>& setting) {
  return std::make_unique<brute::BruteForce<T>>(setting);
}

template std::unique_ptr<Path<float>> plan_brute_force(const Setting<float>&);
template std::unique_ptr<Path<double>> plan_brute_force(const Setting<double>&);

}  // namespace bench::search::gpu
