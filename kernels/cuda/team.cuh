// Code that a warp runs for a little work and a whole block for much.
#pragma once

#include "kernels/cuda/warp.cuh"

namespace bench::cuda {

/// A warp of a block, or all of a block of `kThreads`.
template <int kThreads>
struct Team {
  static constexpr int kSize = kThreads;
  static constexpr bool kIsWarp = kSize == kWarpSize;

  /// Of this team in its block.
  __device__ static int index() { return kIsWarp ? warp_index() : 0; }
  __device__ static int member() { return kIsWarp ? lane_index() : static_cast<int>(threadIdx.x); }
  __device__ static bool in_first_warp() { return kIsWarp || warp_index() == 0; }

  __device__ static void sync() {
    if constexpr (kIsWarp) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  }
};

}  // namespace bench::cuda
