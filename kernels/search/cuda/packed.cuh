// Points in f16, laid out as the tensor cores read them.
#pragma once

#include "kernels/math.hpp"
#include "kernels/search/cuda/scratch.hpp"
#include "kernels/search/cuda/tile_sizes.hpp"

namespace bench::search::gpu {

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
  /// Each point's Frame::term_of. It is infinite for padding, which therefore never scores.
  float* terms;
  /// A whole number of tiles.
  std::int64_t capacity;
  int slices;

  static Packed take(Scratch& scratch, std::int64_t points, std::int64_t dim) {
    const std::int64_t capacity = round_up(points, kTileSize);
    const auto slices = static_cast<int>(ceil_div(dim, kSliceWidth));
    return {scratch.take<uint4>(capacity * slices * kChunksPerSlice), scratch.take<float>(capacity),
            capacity, slices};
  }

  __device__ uint4* slice_from(int slice, int point) const {
    return chunks + (slice * capacity + point) * kChunksPerSlice;
  }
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

}  // namespace bench::search::gpu
