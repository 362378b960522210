// Prefix sums across a warp, and across the blocks of one launch by decoupled look-back (Merrill
// and Garland, 2016): a tile posts its own total at once, then adds up those of the tiles before it
// until it meets one that has already posted the sum of everything up to there.
#pragma once

#include <cstdint>

#include "kernels/cuda/warp.cuh"

namespace bench::ragged {

using cuda::kAllLanes;
using cuda::kWarpSize;
using cuda::lane_index;
using cuda::warp_index;

template <class T>
__device__ T warp_inclusive_sum(T value) {
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const T earlier = __shfl_up_sync(kAllLanes, value, distance);
    if (lane_index() >= distance) value += earlier;
  }
  return value;
}

template <class T>
__device__ T of_last_lane(T value) {
  return __shfl_sync(kAllLanes, value, kWarpSize - 1);
}

inline __device__ unsigned warp_or(unsigned bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(kAllLanes, bits);
#else
  return cuda::warp_reduce(bits, [](unsigned a, unsigned b) { return a | b; });
#endif
}

/// A word for each tile, zero before the launch. State and sum share it, so no fence is needed.
/// Waiting is safe because blocks start in the order of their numbers, as CUB's scan assumes too.
struct TileSums {
  static constexpr std::uint64_t kOwnTotal = 1;
  static constexpr std::uint64_t kRunningTotal = 2;
  static constexpr int kStateBits = 2;

  volatile std::uint64_t* words;

  __device__ void post(int tile, std::uint64_t sum, std::uint64_t state) const {
    words[tile] = sum << kStateBits | state;
  }

  /// The sum of the tiles before `tile`. A whole warp calls this.
  template <class Sum>
  __device__ Sum look_back(int tile) const {
    Sum sum = 0;
    for (int mine = tile - 1 - lane_index();; mine -= kWarpSize) {
      std::uint64_t seen = read(mine);
      while (__any_sync(kAllLanes, seen == 0)) seen = read(mine);
      const unsigned finished = __ballot_sync(kAllLanes, seen & kRunningTotal);
      const bool is_covered = finished != 0 && lane_index() >= __ffs(finished);
      if (!is_covered) sum += seen >> kStateBits;
      if (finished != 0) return cuda::warp_sum(sum);
    }
  }

 private:
  __device__ std::uint64_t read(int tile) const {
    if (tile < 0) return kRunningTotal;
    return words[tile];
  }
};

}  // namespace bench::ragged
