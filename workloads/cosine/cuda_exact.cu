// Three steps: each vector's norm, once; the tiles of exact/tile_search.cuh, which keep no more
// than each row's best; and the outputs.

#include "workloads/cosine/cuda_exact.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>

#include "frameworks/cuda/call_stream.hpp"
#include "harness/core/error.hpp"
#include "kernels/cuda/launch_limit.hpp"
#include "kernels/cuda/resident_kernel.cuh"
#include "kernels/cuda/runtime.hpp"
#include "workloads/cosine/cuda_outputs.cuh"
#include "workloads/cosine/exact/tile_search.cuh"

namespace bench::cosine {
namespace exact {
namespace {

constexpr int kWarps = 8;
constexpr int kThreads = kWarps * cuda::kWarpSize;

/// A warp for each vector.
template <class T>
__global__ void __launch_bounds__(kThreads) measure_vectors(const Job<T> job) {
  if (job.wanted_rows() == 0) return;
  const int dim = job.sizes.dim;
  for (std::int64_t row = blockIdx.x * kWarps + cuda::warp_index(); row < job.sizes.count;
       row += gridDim.x * kWarps) {
    const T* vector = job.data.vectors + row * dim;
    T squares = 0;
#pragma unroll 8
    for (int column = cuda::lane_index(); column < dim; column += cuda::kWarpSize) {
      squares = fma(vector[column], vector[column], squares);
    }
    squares = cuda::warp_sum(squares);
    if (cuda::lane_index() == 0) {
      job.scales[row] = squares > 0 ? rsqrt(squares) : kAbsent<T>;
      job.best[row] = {};
    }
  }
}

template <class T>
__global__ void __launch_bounds__(kThreads) write_matches(const Job<T> job) {
  for (std::int64_t index = blockIdx.x * kThreads + threadIdx.x; index < job.wanted_rows();
       index += gridDim.x * kThreads) {
    const std::int64_t row = job.wanted_row(index);
    write_match(job.data, row, job.best[row].match, job.best[row].similarity);
  }
}

template <class T>
cuda::Effort effort_per_tile(std::int64_t dim) {
  // Finding the bests costs about as much as this many more columns.
  const double products = kTile * kTile * (dim + 32.0);
  return {.instructions = 1.5 * products,
          .f64_instructions = std::is_same_v<T, double> ? products : 0,
          .bytes = static_cast<double>(kLines * dim * sizeof(T))};
}

}  // namespace
}  // namespace exact

template <class T>
struct ExactSearch<T>::State {
  using Job = exact::Job<T>;

  Sizes sizes;
  cuda::Buffer<T> scales{sizes.count};
  cuda::Buffer<exact::Best<T>> best{sizes.count};
  cuda::ResidentKernel<Job> measure{exact::measure_vectors<T>, exact::kThreads};
  cuda::ResidentKernel<Job> search{exact::search_tiles<T>, exact::kLines};
  cuda::ResidentKernel<Job> write{exact::write_matches<T>, exact::kThreads};
  std::int64_t tiles = exact::triangle_tiles(ceil_div(sizes.count, exact::kTile));
  std::int64_t tiles_per_launch;

  explicit State(const Problem& problem)
      : sizes(sizes_of(problem)),
        tiles_per_launch(cuda::items_per_launch(problem.max_launch_ms, tiles,
                                                exact::effort_per_tile<T>(sizes.dim))) {
    if (sizes.dim > std::numeric_limits<int>::max() / 2) throw Unsupported("dim is above 2^30");
  }

  void run(const Call& call, const cuda::RowList& list, std::int64_t most_rows) const {
    if (most_rows == 0) return;
    cudaStream_t stream = cuda::stream_of(call);
    Job job{data_of<T>(call), sizes, list, scales.data(), best.data()};
    measure.launch(job, stream, ceil_div(sizes.count, exact::kWarps));
    cuda::for_each_launch(tiles, tiles_per_launch, [&](std::int64_t first, std::int64_t count) {
      job.first_tile = first;
      job.end_tile = first + count;
      search.launch(job, stream, count);
    });
    write.launch(job, stream, ceil_div(most_rows, exact::kThreads));
  }
};

template <class T>
ExactSearch<T>::ExactSearch(const Problem& problem) : state_(std::make_unique<State>(problem)) {}

template <class T>
ExactSearch<T>::~ExactSearch() = default;

template <class T>
void ExactSearch<T>::run(const Call& call) {
  state_->run(call, {}, state_->sizes.count);
}

template <class T>
void ExactSearch<T>::run(const Call& call, const cuda::RowList& rows) {
  state_->run(call, rows, rows.capacity);
}

template class ExactSearch<float>;
template class ExactSearch<double>;

}  // namespace bench::cosine
