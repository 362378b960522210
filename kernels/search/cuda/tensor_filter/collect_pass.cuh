// The second pass, over all rows, lists those that reach a query's threshold. Few do, so a thread
// only asks of each patch of its scores whether any might. Such a patch goes to a log with plain
// stores, which nothing waits for. The atomics that fill the lists come later, when the warp
// drains its log with all lanes busy.
#pragma once

#include "kernels/search/cuda/tensor_filter/candidates.cuh"
#include "kernels/search/cuda/tensor_filter/tile.cuh"

namespace bench::search::gpu {

/// A thread's two rows, over two adjacent pairs of its columns.
struct Patch {
  float4 left;
  float4 right;
  int2 corner;
};

inline constexpr int kPatchesPerThread = kColumnPairs / 2;
/// A warp drains its log once this many patches wait, so one more tile always fits.
inline constexpr int kLogLimit = 1024;
/// While one warp drains, its whole block waits. So from this many, it has them all drain together.
inline constexpr int kLogAlarm = 256;
/// Asking for that costs as much as a tenth of a tile, so warps do it once in this many tiles.
inline constexpr int kAlarmPeriod = 4;
inline constexpr int kLogCapacity = kLogLimit + kPatchesPerThread * kWarpSize;

struct CollectJob {
  CandidateLists lists;
  /// kLogCapacity patches for each warp of the grid.
  Patch* logs;
  int drain_period;
  PairRule rule;
};

/// With `kMirrored` the rows are the queries too, and each pair is offered to both of its points.
template <bool kMirrored>
class CollectPass {
 public:
  using Job = CollectJob;

  __device__ CollectPass(const Operands& operands, const Job& job)
      : operands_(operands), job_(job), next_drain_(job.drain_period) {
    if (lane_index() == 0) atomicExch(&alarm(), 0);
  }

  __device__ void open(const TileWalk& walk) {
    const bool new_columns = walk.tiles_into_run() == 0;
    // Draining may raise thresholds.
    if (tile_ >= next_drain_ || logged_ >= kLogLimit) {
      drain();
      next_drain_ = tile_ + job_.drain_period;
      load_thresholds(walk);
    } else if (new_columns) {
      load_thresholds(walk);
    }
    terms_ = of_rows(operands_.rows.terms + own_row(walk));
    if constexpr (kMirrored) {
      row_thresholds_ = of_rows(job_.lists.thresholds + own_row(walk));
      if (new_columns) stage_column_terms(walk);
    }
  }

  __device__ void meanwhile() {
    if (tile_ % kAlarmPeriod == 0) heed_alarm();
  }

  __device__ void take(const TileWalk& walk, const Dots& dots) {
    unsigned found = find(dots, terms_, [&](int pair) { return thresholds_[pair]; });
    if constexpr (kMirrored) {
      asm volatile("cp.async.wait_all;" ::: "memory");
      __syncwarp();
      const float2* staged = column_terms() + lane_index() % 4;
      found |= find(dots, row_thresholds_, [&](int pair) { return staged[4 * pair]; });
    }
    log(walk, dots, found);
    ++tile_;
  }

  __device__ void finish() { drain(); }

 private:
  /// The tile before which some warp of the block wants to drain.
  __device__ static int& alarm() {
    __shared__ int tile;
    return tile;
  }

  __device__ void heed_alarm() {
    // By then every warp has come here again.
    const int soon = tile_ + kAlarmPeriod + 1;
    const int wanted = logged_ >= kLogAlarm && next_drain_ > soon ? soon : 0;
    const int set = lane_index() == 0 ? max(atomicMax(&alarm(), wanted), wanted) : 0;
    if (const int tile = uniform(set); tile > tile_) next_drain_ = min(next_drain_, tile);
  }

  // Other blocks change thresholds, so they are read past L1. A stale one is lower, and safe.
  __device__ static float2 of_rows(const float* upper) {
    return {__ldcg(upper), __ldcg(upper + kLowerRow)};
  }
  __device__ static float2 of_pair(const float* first) {
    return __ldcg(reinterpret_cast<const float2*>(first));
  }

  __device__ void load_thresholds(const TileWalk& walk) {
    const float* first = job_.lists.thresholds + first_column(walk);
#pragma unroll
    for (int pair = 0; pair < kColumnPairs; ++pair) thresholds_[pair] = of_pair(first + 8 * pair);
  }

  /// There are no registers left for these.
  __device__ static float2* column_terms() {
    __shared__ __align__(16) float2 staged[kTileWarps][kTileSize / 2];
    return staged[warp_index()];
  }

  __device__ void stage_column_terms(const TileWalk& walk) const {
    const float* first = operands_.columns.terms + walk.column() * kTileSize;
    __syncwarp();
#pragma unroll
    for (int i = 0; i < kTileSize; i += 4 * kWarpSize) {
      const int column = i + 4 * lane_index();
      copy_async(column_terms() + column / 2, first + column);
    }
  }

  /// A bit for each patch in which some dot - per_column reaches per_row.
  template <class PerColumn>
  __device__ static unsigned find(const Dots& dots, float2 per_row, PerColumn per_column) {
    unsigned found = 0;
#pragma unroll
    for (int patch = 0; patch < kPatchesPerThread; ++patch) {
      const float4& a = dots[2 * patch];
      const float4& b = dots[2 * patch + 1];
      const float2 left = per_column(2 * patch);
      const float2 right = per_column(2 * patch + 1);
      const float upper =
          fmaxf(fmaxf(a.x - left.x, a.y - left.y), fmaxf(b.x - right.x, b.y - right.y));
      const float lower =
          fmaxf(fmaxf(a.z - left.x, a.w - left.y), fmaxf(b.z - right.x, b.w - right.y));
      if (upper >= per_row.x || lower >= per_row.y) found |= 1U << patch;
    }
    return found;
  }

  __device__ unsigned own_row(const TileWalk& walk) const {
    return walk.row() * kTileSize + row_in_tile_;
  }

  __device__ Patch& entry_at(unsigned place) const { return job_.logs[first_entry_ + place]; }

  /// Each round logs one patch of every lane that has one left.
  __device__ void log(const TileWalk& walk, const Dots& dots, unsigned found) {
    while (const unsigned lanes = __ballot_sync(kAllLanes, found != 0)) {
      Patch& entry = entry_at(logged_ + cuda::count_lanes_below(lanes));
      const unsigned lowest = found & -found;
      if (found != 0) {
        entry.corner = make_int2(own_row(walk), first_column(walk) + 16 * (31 - __clz(lowest)));
      }
      // Registers cannot be indexed, and branching to the patch takes longer than trying them all.
#pragma unroll
      for (int patch = 0; patch < kPatchesPerThread; ++patch) {
        store_if(lowest & 1U << patch, dots[2 * patch], dots[2 * patch + 1], entry);
      }
      found ^= lowest;
      logged_ += __popc(lanes);
    }
  }

  __device__ static void store_if(unsigned is_wanted, const float4& left, const float4& right,
                                  Patch& entry) {
    asm volatile(
        "{ .reg .pred wanted; setp.ne.u32 wanted, %1, 0;\n"
        "@wanted st.global.cg.v4.f32 [%0], {%2, %3, %4, %5};\n"
        "@wanted st.global.cg.v4.f32 [%0 + 16], {%6, %7, %8, %9}; }" ::"l"(&entry),
        "r"(is_wanted), "f"(left.x), "f"(left.y), "f"(left.z), "f"(left.w), "f"(right.x),
        "f"(right.y), "f"(right.z), "f"(right.w)
        : "memory");
  }

  __device__ void drain() {
    __syncwarp();
    for (int i = lane_index(); i < logged_; i += kWarpSize) distribute(entry_at(i));
    __syncwarp();
    logged_ = 0;
  }

  /// A bit for each of a patch's dots, in their order, for which dot - per_column reaches per_row.
  __device__ static unsigned reaching(const Patch& patch, const float* per_row,
                                      const float* per_column) {
    const float2 rows = of_rows(per_row + patch.corner.x);
    const auto of_four = [&](const float4& dots, float2 columns) {
      return (dots.x - columns.x >= rows.x) | (dots.y - columns.y >= rows.x) << 1 |
             (dots.z - columns.x >= rows.y) << 2 | (dots.w - columns.y >= rows.y) << 3;
    };
    return of_four(patch.left, of_pair(per_column + patch.corner.y)) |
           of_four(patch.right, of_pair(per_column + patch.corner.y + 8)) << 4;
  }

  __device__ void distribute(const Patch& logged) const {
    const Patch patch = logged;
    const float* terms = operands_.rows.terms;
    unsigned found = reaching(patch, terms, job_.lists.thresholds);
    if constexpr (kMirrored) found |= reaching(patch, job_.lists.thresholds, terms) << 8;
    for (; found != 0; found &= found - 1) {
      const int bit = __ffs(found) - 1;
      const int row = patch.corner.x + (bit & 2 ? kLowerRow : 0);
      const int column = patch.corner.y + (bit & 4 ? 8 : 0) + (bit & 1);
      if (!job_.rule.allows(row, column)) continue;
      const float4 four = bit & 4 ? patch.right : patch.left;
      const float dot = bit & 2 ? (bit & 1 ? four.w : four.z) : (bit & 1 ? four.y : four.x);
      const int query = bit & 8 ? row : column;
      const int other = bit & 8 ? column : row;
      job_.lists.offer(query, {dot - __ldg(terms + other), other});
    }
  }

  const Operands& operands_;
  const Job& job_;
  unsigned first_entry_ = kept((blockIdx.x * kTileWarps + warp_index()) * kLogCapacity);
  unsigned row_in_tile_ = kept(upper_row_in_tile());
  /// Both count the tiles of this block.
  int tile_ = 0;
  int next_drain_;
  int logged_ = 0;
  /// Of the upper row and the lower one.
  float2 terms_;
  float2 row_thresholds_;
  float2 thresholds_[kColumnPairs];
};

}  // namespace bench::search::gpu
