// Tiles of dot products with the instructions of sm_80. All threads copy slices into a ring in
// shared memory, a few ahead of the one that they multiply.
#pragma once

#include "kernels/search/cuda/tensor_filter/tile.cuh"

namespace bench::search::gpu::mma {

inline constexpr int kThreads = kTileThreads;
/// With what a pass needs, as much as fits the 99 KB of consumer cards.
inline constexpr int kStages = 3;

struct Ring {
  Stage stages[kStages];
};

/// Runs through the block's tiles ahead of the products.
class Loader {
 public:
  __device__ Loader(const Operands& operands, Ring& ring)
      : operands_(operands), ring_(ring), walk_(walk_of_block(operands.sweep)) {}

  /// Past the last slice it commits an empty group, so that groups can still be counted.
  __device__ void load_next() {
    if (!walk_.done()) {
      Stage& stage = ring_.stages[stage_];
      copy(stage.rows, operands_.row_slice(walk_, slice_));
      if (!holds_columns<kStages>(walk_, operands_.rows.slices)) {
        copy(stage.columns, operands_.column_slice(walk_, slice_));
      }
      stage_ = (stage_ + 1) % kStages;
      if (++slice_ == operands_.rows.slices) {
        slice_ = 0;
        walk_.next();
      }
    }
    asm volatile("cp.async.commit_group;" ::: "memory");
  }

 private:
  template <int kChunks>
  __device__ static void copy(uint4 (&to)[kChunks], const uint4* from) {
#pragma unroll
    for (int i = 0; i < kChunks; i += kThreads) {
      copy_async(to + i + threadIdx.x, from + i + threadIdx.x);
    }
  }

  const Operands& operands_;
  Ring& ring_;
  TileWalk walk_;
  int slice_ = 0;
  int stage_ = 0;
};

/// Four 8 x 8 matrices. Lanes 8i to 8i + 7 give the rows of the i-th.
__device__ inline uint4 load_matrices(const uint4* row) {
  uint4 matrices;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(matrices.x), "=r"(matrices.y), "=r"(matrices.z), "=r"(matrices.w)
               : "r"(shared_address(row))
               : "memory");
  return matrices;
}

/// Sixteen coordinates at a time, because the operands of a whole slice would not fit the
/// registers.
__device__ inline void multiply_slice(Dots& dots, const Stage& stage) {
  const int lane = lane_index();
#pragma unroll 1
  for (int chunk = 0; chunk < kChunksPerSlice; chunk += 2) {
    const uint4 rows = load_matrices(
        stage.rows + chunk_position(warp_index() * 16 + lane % 16, chunk + lane / 16));
    const uint4* columns =
        stage.columns + chunk_position(lane / 16 * 8 + lane % 8, chunk + lane / 8 % 2);
#pragma unroll
    for (int pair = 0; pair < kColumnPairs; pair += 2) {
      const uint4 sixteen = load_matrices(columns + pair * 8 * kChunksPerSlice);
      dots[pair] = multiply_add(rows, {sixteen.x, sixteen.y}, dots[pair]);
      dots[pair + 1] = multiply_add(rows, {sixteen.z, sixteen.w}, dots[pair + 1]);
    }
  }
}

template <class Pass>
__global__ void __launch_bounds__(kThreads, 1)
    sweep_tiles(const BENCH_GRID_CONSTANT Operands operands,
                const BENCH_GRID_CONSTANT typename Pass::Job job) {
  cuda::wait_for_previous_launch();
#if BENCH_HAS_TILES
  extern __shared__ __align__(1024) uint4 shared_chunks[];
  Ring& ring = *reinterpret_cast<Ring*>(shared_chunks);
  Loader loader(operands, ring);
  for (int ahead = 1; ahead < kStages; ++ahead) loader.load_next();

  Pass pass(operands, job);
  int stage = 0;
  for (TileWalk walk = walk_of_block(operands.sweep); !walk.done(); walk.next()) {
    pass.open(walk);
    Dots dots = {};
    for (int slice = 0; slice < operands.rows.slices; ++slice) {
      asm volatile("cp.async.wait_group %0;" ::"n"(kStages - 2) : "memory");
      __syncthreads();
      loader.load_next();
      multiply_slice(dots, ring.stages[stage]);
      stage = (stage + 1) % kStages;
    }
    pass.meanwhile();
    pass.take(walk, dots);
  }
  pass.finish();
#endif
}

}  // namespace bench::search::gpu::mma
