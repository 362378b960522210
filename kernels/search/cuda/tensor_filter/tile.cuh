// A tile of dot products as the threads hold it, whichever instruction computes it.
//
// Two adjacent blocks work on the same tile, and take half of its rows each.
// A warp has 16 rows and all 256 columns. Lane 4g + t has rows g and g + 8 of them, and columns 2t
// and 2t + 1 of every eight. A pass over the tiles is a class with
//   void open(const TileWalk&)                before the products of a tile, to start its loads
//   void meanwhile()                          while wgmma finishes them, or else just after
//   void take(const TileWalk&, const Dots&)   after them
//   void finish()                             after the block's last tile
#pragma once

#include "kernels/search/cuda/packed.cuh"
#include "kernels/search/cuda/points.cuh"
#include "kernels/search/cuda/tensor_cores.cuh"
#include "kernels/search/cuda/tensor_filter/tile_walk.hpp"

// Older targets compile the sweeps empty, and the host never launches them.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define BENCH_HAS_TILES 1
#define BENCH_GRID_CONSTANT __grid_constant__
#else
#define BENCH_HAS_TILES 0
#define BENCH_GRID_CONSTANT
#endif

namespace bench::search::gpu {

/// Tells the compiler that a warp agrees on a value, so that it is kept in a uniform register and
/// not worked out again at each use.
__device__ inline unsigned uniform(unsigned value) { return __shfl_sync(kAllLanes, value, 0); }

/// Hides how a lane's value was made, so that it too is kept and not worked out again.
__device__ inline unsigned kept(unsigned value) {
  return __shfl_sync(kAllLanes, value, lane_index());
}

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Copies 16 bytes from device memory to shared memory, in the background.
__device__ inline void copy_async(void* to, const void* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from)
               : "memory");
}

inline constexpr int kBlocksPerTile = 2;
inline constexpr int kBlockRows = kTileSize / kBlocksPerTile;
inline constexpr int kTileWarps = kBlockRows / 16;
inline constexpr int kTileThreads = kTileWarps * kWarpSize;
inline constexpr int kColumnPairs = kTileSize / 8;

/// For each of a thread's pairs of columns: x and y in its upper row, z and w in its lower.
using Dots = float4[kColumnPairs];

inline constexpr int kLowerRow = 8;

__device__ inline int half_of_tile() { return blockIdx.x % kBlocksPerTile; }

__device__ inline TileWalk walk_of_block(const Sweep& sweep) {
  return {sweep, static_cast<int>(blockIdx.x / kBlocksPerTile),
          static_cast<int>(gridDim.x / kBlocksPerTile)};
}

__device__ inline int block_row(const TileWalk& walk) {
  return walk.row() * kTileSize + half_of_tile() * kBlockRows;
}

__device__ inline int upper_row_in_tile() {
  return half_of_tile() * kBlockRows + warp_index() * 16 + lane_index() / 4;
}

__device__ inline int upper_row(const TileWalk& walk) {
  return walk.row() * kTileSize + upper_row_in_tile();
}

/// The first column of the thread's first pair. Each further pair is 8 columns on.
__device__ inline int first_column(const TileWalk& walk) {
  return walk.column() * kTileSize + lane_index() % 4 * 2;
}

struct Operands {
  Packed rows;
  Packed columns;
  Sweep sweep;

  __device__ const uint4* row_slice(const TileWalk& walk, int slice) const {
    return rows.slice_from(slice, block_row(walk));
  }
  __device__ const uint4* column_slice(const TileWalk& walk, int slice) const {
    return columns.slice_from(slice, walk.column() * kTileSize);
  }
};

/// One slice of a block's operands, in shared memory.
struct Stage {
  uint4 rows[kBlockRows * kChunksPerSlice];
  uint4 columns[kTileSize * kChunksPerSlice];
};

/// Whether the stage for this slice still holds its columns from the last trip round a ring of
/// `kStages`. Short points then stream their rows alone, a third of the bytes.
template <int kStages>
__device__ bool holds_columns(const TileWalk& walk, int slices) {
  return kStages % slices == 0 && walk.tiles_into_run() * slices >= kStages;
}

}  // namespace bench::search::gpu
