// Points in f16, laid out as the tensor cores read them.
#pragma once

#include "kernels/cuda/runtime.hpp"
#include "kernels/math.hpp"
#include "workloads/search/cuda_common.cuh"
#include "workloads/search/tile_walk.hpp"

namespace bench::search {

/// A chunk is 8 coordinates of one point, or 16 bytes.
inline constexpr int kChunksPerSlice = kSliceWidth / 8;

/// Where a chunk lies in a slice. This is the 64-byte swizzle of wgmma, which also spreads the
/// eight rows of an ldmatrix over all banks.
__device__ inline int chunk_position(int point, int chunk) {
  return point * kChunksPerSlice + (chunk ^ (point / 2 % kChunksPerSlice));
}

/// Stored slice by slice, so that a tile's share of a slice is one contiguous copy.
struct Packed {
  uint4* chunks;
  /// |x|^2 / 2. It is infinite for padding and for points that take no part, so they never score.
  float* half_norms;
  /// A whole number of tiles.
  std::int64_t capacity;
  int slices;

  __device__ uint4* slice_from(int slice, int point) const {
    return chunks + (slice * capacity + point) * kChunksPerSlice;
  }
};

class PackedBuffer {
 public:
  PackedBuffer(std::int64_t points, int slices)
      : half_norms_(round_up(points, kTileSize)),
        chunks_(half_norms_.size() * slices * kChunksPerSlice),
        slices_(slices) {}

  Packed view() const { return {chunks_.data(), half_norms_.data(), half_norms_.size(), slices_}; }

 private:
  cuda::Buffer<float> half_norms_;
  cuda::Buffer<uint4> chunks_;
  int slices_;
};

/// `count` rows: the first `head`, and then one in each `stride` from the start again.
struct Sample {
  int count;
  int stride = 1;
  int head = 0;

  __device__ int row(int i) const {
    if (i < head) return i;
    i -= head;
    // The place within a stride varies, in case the data is periodic.
    return i * stride + static_cast<int>(__umulhi(i * 0x9E3779B9U, stride));
  }
};

/// Packed coordinates are (x - centre) * scale. Any centre and any power of two give the right
/// answer; good ones leave few candidates.
template <class T>
struct Frame {
  /// Zero past the last coordinate, to the end of its slice.
  T* centre;
  T* scale;
};

/// A frame takes typical points to within about this of the origin, far inside the range of f16.
inline constexpr float kFrameRadius = 32;
/// The scale of unit vectors. It is fixed so that the host can bound the error of normalising.
inline constexpr double kUnitScale = 256;

template <class T>
class Packer {
 public:
  /// With `unit`, points are scaled to length 1 first.
  Packer(std::int64_t dim, bool unit, double max_launch_ms);

  /// Takes the frame from a few of the `count` points.
  void fit(Points<T> points, std::int64_t count, cudaStream_t stream) const;
  /// Pads the points to a whole tile.
  void pack(Points<T> points, const Sample& chosen, const Packed& packed,
            cudaStream_t stream) const;

  Frame<T> frame() const { return {frame_.data(), frame_.data() + frame_.size() - 1}; }
  ErrorBound error_bound() const;

 private:
  std::int64_t dim_;
  bool unit_;
  double max_launch_ms_;
  cuda::Buffer<T> frame_;
};

}  // namespace bench::search
