// Centres, scales and rounds points to f16 in one pass. The centre and the scale come from a few
// rows, because the error bound holds for any choice and a pass over all rows would cost as much
// as the packing.

#include "workloads/search/cuda_pack.cuh"

#include "harness/core/array.hpp"
#include "kernels/cuda/launch_limit.hpp"

namespace bench::search {
namespace {

constexpr int kFrameRows = 64;
constexpr int kFrameThreads = 1024;
constexpr int kPackThreads = 128;

/// 1 / |row|, or 0 for a zero vector. By a group of `kLanes` lanes.
template <int kLanes, bool kAligned, class T>
__device__ T inverse_norm(const Points<T>& points, const T* row) {
  constexpr int kSize = Vector<T>::kSize;
  T squares = 0;
#pragma unroll 8
  for (int first = lane_index() % kLanes * kSize; first < points.dim; first += kLanes * kSize) {
    const Vector<T> part = points.template load<kAligned>(row, first);
    for (const T value : part.at) squares = fma(value, value, squares);
  }
  squares = group_sum<kLanes>(squares);
  return squares > 0 ? 1 / sqrt(squares) : 0;
}

/// The power of two that takes `radius` to between kFrameRadius and twice that.
template <class T>
__device__ T scale_for(T radius) {
  constexpr int kLimit = std::numeric_limits<T>::max_exponent - 2;
  return radius > 0 ? ldexp(T{1}, min(ilogbf(kFrameRadius) - ilogb(radius), kLimit)) : 1;
}

template <class T>
__global__ void __launch_bounds__(kFrameThreads)
    fit_frame(Points<T> points, std::int64_t count, bool unit, Frame<T> frame) {
  constexpr int kLanesPerRow = kFrameThreads / kFrameRows;
  __shared__ const T* rows[kFrameRows];
  __shared__ T weights[kFrameRows];
  __shared__ T widths[kFrameThreads / kWarpSize];

  const int mine = threadIdx.x / kLanesPerRow;
  const T* row = points.row(count * mine / kFrameRows);
  const T weight = unit ? inverse_norm<kLanesPerRow, false>(points, row) : 1;
  if (threadIdx.x % kLanesPerRow == 0) {
    rows[mine] = row;
    weights[mine] = weight;
  }
  __syncthreads();

  T width = 0;
  for (int c = threadIdx.x; c < round_up(points.dim, kSliceWidth); c += kFrameThreads) {
    T sum = 0;
    if (c < points.dim) {
      const T first = rows[0][c] * weights[0];
#pragma unroll 16
      for (int r = 0; r < kFrameRows; ++r) {
        const T value = __ldg(rows[r] + c) * weights[r];
        sum += value;
        width = fmax(width, fabs(value - first));
      }
    }
    frame.centre[c] = sum / kFrameRows;
  }
  width = cuda::warp_max(width);
  if (lane_index() == 0) widths[warp_index()] = width;
  __syncthreads();

  width = cuda::warp_max(widths[lane_index()]);
  if (threadIdx.x == 0) {
    *frame.scale = unit ? T{kUnitScale} : scale_for(width * sqrt(static_cast<T>(points.dim)));
  }
}

template <class T>
struct PackJob {
  Points<T> points;
  Sample chosen;
  bool unit;
  Frame<T> frame;
  Packed packed;
};

/// A group of `kLanes` lanes takes a point, and each lane a chunk at a time.
template <int kLanes, bool kAligned, class T>
__device__ void pack_point(const PackJob<T>& job, int point) {
  constexpr int kSize = Vector<T>::kSize;
  const int member = threadIdx.x % kLanes;
  const int chunk = member % kChunksPerSlice;
  // Padding repeats the last point: any finite values will do.
  const T* row = job.points.row(job.chosen.row(min(point, job.chosen.count - 1)));
  const T weight = job.unit ? inverse_norm<kLanes, kAligned>(job.points, row) : 1;
  const T scale = *job.frame.scale;
  const Points<T> centre{job.frame.centre, job.packed.slices * kSliceWidth};

  float squares = 0;
#pragma unroll 4
  for (int slice = member / kChunksPerSlice; slice < job.packed.slices;
       slice += kLanes / kChunksPerSlice) {
    float moved[8];
#pragma unroll
    for (int i = 0; i < 8; i += kSize) {
      const int first = slice * kSliceWidth + chunk * 8 + i;
      const Vector<T> part = job.points.template load<kAligned>(row, first);
      const Vector<T> origin = centre.template load<true>(centre.values, first);
#pragma unroll
      for (int j = 0; j < kSize; ++j) {
        moved[i + j] = static_cast<float>(fma(part.at[j], weight, -origin.at[j]) * scale);
      }
    }
    job.packed.slice_from(slice, point & ~7)[chunk_position(point & 7, chunk)] = {
        round_pair(moved[0], moved[1], squares), round_pair(moved[2], moved[3], squares),
        round_pair(moved[4], moved[5], squares), round_pair(moved[6], moved[7], squares)};
  }
  squares = group_sum<kLanes>(squares);
  const bool takes_part = point < job.chosen.count && weight > 0;
  if (member == 0) job.packed.half_norms[point] = takes_part ? squares / 2 : kInfinity;
}

template <int kLanes, class T>
__global__ void __launch_bounds__(kPackThreads) pack_points(PackJob<T> job, int first_block) {
  const int point = (first_block + blockIdx.x) * (kPackThreads / kLanes) + threadIdx.x / kLanes;
  if (job.points.aligned()) {
    pack_point<kLanes, true>(job, point);
  } else {
    pack_point<kLanes, false>(job, point);
  }
}

}  // namespace

template <class T>
Packer<T>::Packer(std::int64_t dim, bool unit, double max_launch_ms)
    : dim_(dim),
      unit_(unit),
      max_launch_ms_(max_launch_ms),
      frame_(round_up(dim, kSliceWidth) + 1) {}

template <class T>
void Packer<T>::fit(Points<T> points, std::int64_t count, cudaStream_t stream) const {
  fit_frame<<<1, kFrameThreads, 0, stream>>>(points, count, unit_, frame());
  cuda::check(cudaGetLastError(), "choosing a centre");
}

template <class T>
void Packer<T>::pack(Points<T> points, const Sample& chosen, const Packed& packed,
                     cudaStream_t stream) const {
  const PackJob<T> job{points, chosen, unit_, frame(), packed};
  const bool long_points = packed.slices >= kWarpSize / kChunksPerSlice;
  const auto kernel = long_points ? pack_points<kWarpSize, T> : pack_points<kChunksPerSlice, T>;
  const int points_per_block = kPackThreads / (long_points ? kWarpSize : kChunksPerSlice);
  const std::int64_t blocks = round_up(chosen.count, kTileSize) / points_per_block;
  const double values = 1.0 * points_per_block * packed.slices * kSliceWidth;
  const cuda::Effort effort{.instructions = 12 * values,
                            .f64_instructions = sizeof(T) == 8 ? 4 * values : 0,
                            .bytes = (2 * sizeof(T) + 2) * values};
  const std::int64_t step = cuda::items_per_launch(max_launch_ms_, blocks, effort);
  cuda::for_each_launch(blocks, step, [&](std::int64_t first, std::int64_t size) {
    kernel<<<size, kPackThreads, 0, stream>>>(job, static_cast<int>(first));
  });
  cuda::check(cudaGetLastError(), "converting points to f16");
}

template <class T>
ErrorBound Packer<T>::error_bound() const {
  // A unit vector's length is off by half the error of its sum of squares, and by the root and the
  // division.
  const double length_error = (static_cast<double>(dim_) / 2 + 4) * unit_roundoff(dtype_of<T>());
  return {kF16, dim_, unit_ ? kUnitScale * length_error : 0};
}

template class Packer<float>;
template class Packer<double>;

}  // namespace bench::search
