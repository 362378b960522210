// Tiles of dot products on Hopper. One thread streams slices through a ring in shared memory with
// bulk copies, and two warpgroups multiply half of the rows each. They take turns to start, so that
// the tensor cores work for one while the other looks through its results.
//
// Long points would be limited by the bandwidth of L2. For those, the two blocks of a tile form a
// cluster, and each copies half of the columns to both.
#pragma once

#include "kernels/search/cuda/tensor_filter/hopper.cuh"
#include "kernels/search/cuda/tensor_filter/tile.cuh"

namespace bench::search::gpu::wgmma {

inline constexpr int kGroupThreads = 128;
/// The warps of the tile, then the warpgroup of the copying thread.
inline constexpr int kThreads = kTileThreads + kGroupThreads;
inline constexpr int kStages = 8;
/// A warpgroup lets the other start once it has issued this many slices.
inline constexpr int kLead = 4;

struct Ring {
  Stage stages[kStages];
  /// The mbarriers that say when a stage has been filled, and when every warp has read it.
  std::uint64_t filled[kStages];
  std::uint64_t emptied[kStages];
};

/// Columns that stay in the ring are not worth making two blocks wait for each other.
constexpr int cluster_size_for(int slices) { return kStages % slices == 0 ? 1 : kBlocksPerTile; }

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

using namespace hopper;

/// A slice's number says which stage it is in, and on which trip round the ring. It may wrap.
__device__ inline unsigned stage_of(unsigned slice) { return slice % kStages; }
__device__ inline unsigned parity_of(unsigned slice) { return slice / kStages % 2; }

/// A warpgroup's side of the ring. A slice keeps the tensor cores busy for 256 cycles, in which a
/// lone warp issues only some 50 dependent instructions, so all addresses are prepared beforehand.
class Multiplier {
 public:
  __device__ Multiplier(Ring& ring, int group)
      : group_(group),
        rows_(uniform(describe(ring.stages[0].rows + group * kBlockRows / 2 * kChunksPerSlice))),
        columns_(uniform(describe(ring.stages[0].columns))),
        filled_(uniform(shared_address(ring.filled))),
        emptied_(address_in_block(shared_address(ring.emptied),
                                  lane_index() % __clusterSizeInBlocks())) {
    if (group == 1) give_turn();
  }

  /// Keeps one slice in flight while it releases the one before.
  template <class Meanwhile>
  __device__ void multiply_tile(Dots& dots, int slices, Meanwhile meanwhile) {
    wait_for_turn();
    multiply_slice<false>(dots);
#pragma unroll 8
    for (int issued = 1; issued < slices; ++issued) {
      if (issued == kLead) give_turn();
      multiply_slice<true>(dots);
      wait_for_all_but<1>();
      release(next_ - 2);
    }
    if (slices <= kLead) give_turn();
    meanwhile();
    wait_for_products(dots);
    release(next_ - 1);
  }

  /// Takes the last turn, which nobody else will.
  __device__ void finish() const {
    if (group_ == 0) wait_for_turn();
  }

 private:
  // Named barrier 0 is that of __syncthreads.
  __device__ void wait_for_turn() const {
    asm volatile("bar.sync %0, %1;" ::"r"(1 + group_), "n"(kTileThreads) : "memory");
  }
  __device__ void give_turn() const {
    asm volatile("bar.arrive %0, %1;" ::"r"(2 - group_), "n"(kTileThreads) : "memory");
  }

  template <bool kAccumulate>
  __device__ void multiply_slice(Dots& dots) {
    constexpr unsigned kStageChunks = sizeof(Stage) / sizeof(uint4);
    constexpr unsigned kSecondHalf = kChunksPerSlice / 2;
    const unsigned offset = stage_of(next_) * kStageChunks;
    wait(filled_ + stage_of(next_) * kBarrierBytes, parity_of(next_));
    begin_products();
    multiply<kAccumulate>(dots, rows_ + offset, columns_ + offset);
    multiply<true>(dots, rows_ + offset + kSecondHalf, columns_ + offset + kSecondHalf);
    commit_products();
    ++next_;
  }

  /// Lane i tells block i of the cluster.
  __device__ void release(unsigned slice) const {
    if (lane_index() < __clusterSizeInBlocks()) {
      arrive_in_cluster(emptied_ + stage_of(slice) * kBarrierBytes);
    }
  }

  static constexpr unsigned kBarrierBytes = sizeof(std::uint64_t);

  int group_;
  /// Of the first stage.
  unsigned rows_;
  unsigned columns_;
  unsigned filled_;
  unsigned emptied_;
  unsigned next_ = 0;
};

__device__ inline void stream_operands(const Operands& operands, Ring& ring) {
  const int slices = operands.rows.slices;
  unsigned next = 0;
  for (TileWalk walk = walk_of_block(operands.sweep); !walk.done(); walk.next()) {
    const bool rows_alone = holds_columns<kStages>(walk, slices);
#pragma unroll 1
    for (int slice = 0; slice < slices; ++slice, ++next) {
      Stage& stage = ring.stages[stage_of(next)];
      const unsigned filled = shared_address(ring.filled + stage_of(next));
      wait(shared_address(ring.emptied + stage_of(next)), parity_of(next) ^ 1);
      arrive_expecting(filled, rows_alone ? sizeof stage.rows : sizeof stage);
      copy_bulk(stage.rows, operands.row_slice(walk, slice), sizeof stage.rows, filled);
      const uint4* columns = operands.column_slice(walk, slice);
      if (__clusterSizeInBlocks() > 1) {
        const int mine = half_of_tile() * kBlockRows * kChunksPerSlice;
        copy_bulk_to_both(stage.columns + mine, columns + mine, sizeof stage.columns / 2, filled);
      } else if (!rows_alone) {
        copy_bulk(stage.columns, columns, sizeof stage.columns, filled);
      }
    }
  }
}

template <class Pass>
__device__ void consume_operands(const Operands& operands, const typename Pass::Job& job,
                                 Ring& ring, int group) {
  Pass pass(operands, job);
  Dots dots = {};
  Multiplier multiplier(ring, group);
  for (TileWalk walk = walk_of_block(operands.sweep); !walk.done(); walk.next()) {
    pass.open(walk);
    multiplier.multiply_tile(dots, operands.rows.slices, [&] { pass.meanwhile(); });
    pass.take(walk, dots);
  }
  multiplier.finish();
  pass.finish();
  // The other block may still be signalling this one's barriers.
  sync_cluster();
}

#endif

template <class Pass>
__global__ void __launch_bounds__(kThreads, 1)
    sweep_tiles(const BENCH_GRID_CONSTANT Operands operands,
                const BENCH_GRID_CONSTANT typename Pass::Job job) {
  cuda::wait_for_previous_launch();
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ __align__(1024) uint4 shared_chunks[];
  Ring& ring = *reinterpret_cast<Ring*>(shared_chunks);
  if (threadIdx.x < kStages) {
    init_barrier(shared_address(ring.filled + threadIdx.x), 1);
    init_barrier(shared_address(ring.emptied + threadIdx.x), kTileWarps * __clusterSizeInBlocks());
  }
  __syncthreads();
  sync_cluster();

  const int group = uniform(threadIdx.x / kGroupThreads);
  if (group == kTileThreads / kGroupThreads) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (threadIdx.x == kTileThreads) stream_operands(operands, ring);
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    consume_operands<Pass>(operands, job, ring, group);
  }
#endif
}

}  // namespace bench::search::gpu::wgmma
