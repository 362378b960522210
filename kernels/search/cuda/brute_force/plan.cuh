#pragma once

// Which kernel searches a batch of queries, and how the work is cut up. The size of a batch may be
// known to the device alone, so every kernel works the same plan out for itself.

#include <algorithm>
#include <cstdint>

#include "kernels/math.hpp"
#include "kernels/search/cuda/query_list.cuh"
#include "kernels/search/cuda/search.cuh"

namespace bench::search::gpu::brute {

/// Rows that a tiled kernel takes at a time.
inline constexpr int kTileRows = 128;
/// Queues number rows from the start of their slice, in 32 bits.
inline constexpr std::int64_t kMaxSliceRows = std::int64_t{1} << 31;

enum class Method { none, narrow, wide };

/// A block's work: one group of a batch's queries against one slice of the rows.
struct Item {
  std::int64_t first_query;
  std::int64_t first_row;
  int queries;
  unsigned rows;
  int slice;
  int slices;
};

struct Plan {
  Method method;
  std::int64_t queries;
  std::int64_t row_count;
  int slices;
  int group_size;
  std::int64_t groups;
  std::int64_t slice_rows;

  constexpr std::int64_t items() const { return groups * slices; }

  /// Blocks that run together share a slice, and so find it in the L2 cache.
  __device__ Item item(std::int64_t index) const {
    const int slice = index / groups;
    const std::int64_t first_query = index % groups * group_size;
    const std::int64_t first_row = slice * slice_rows;
    return {.first_query = first_query,
            .first_row = first_row,
            .queries = static_cast<int>(min(queries - first_query, std::int64_t{group_size})),
            .rows = static_cast<unsigned>(min(row_count - first_row, slice_rows)),
            .slice = slice,
            .slices = slices};
  }
};

/// What a tiled kernel can hold on this device.
struct Capacity {
  /// Per block; 0 if its queues do not fit in shared memory.
  int queries = 0;
  /// That run at once.
  int blocks = 0;
};

struct Planner {
  std::int64_t row_count;
  std::int64_t k;
  Capacity narrow;
  Capacity wide;
  /// How many lists of k the scratch memory holds, one for each query and slice.
  std::int64_t partial_lists;

  constexpr std::int64_t fewest_slices() const { return ceil_div(row_count, +kMaxSliceRows); }

  /// Never goes back from wide to narrow as the queries grow.
  constexpr Method method(std::int64_t queries) const {
    if (queries == 0) return Method::none;
    if (wide.queries == 0 || queries <= 2 * narrow.queries) return Method::narrow;
    const std::int64_t tiles = ceil_div(queries, wide.queries) * ceil_div(row_count, +kTileRows);
    return tiles >= 2 * wide.blocks ? Method::wide : Method::narrow;
  }

  constexpr Plan plan(std::int64_t queries) const {
    Plan plan{.method = method(queries), .queries = queries, .row_count = row_count, .slices = 1};
    if (plan.method == Method::none) return plan;
    const Capacity capacity = plan.method == Method::wide ? wide : narrow;
    plan.group_size = ceil_div(queries, ceil_div(queries, capacity.queries));
    plan.groups = ceil_div(queries, plan.group_size);
    const std::int64_t slices = best_slices(queries, plan.groups, capacity.blocks);
    plan.slice_rows = round_up(ceil_div(row_count, slices), +kTileRows);
    plan.slices = ceil_div(row_count, plan.slice_rows);
    return plan;
  }

 private:
  /// The count that leaves the least of the last wave of blocks idle. Every slice fills a queue of
  /// its own, so another wave must gain a sixteenth to be worth it.
  constexpr std::int64_t best_slices(std::int64_t queries, std::int64_t groups, int blocks) const {
    constexpr int kMostWaves = 8;
    const std::int64_t most = std::min(partial_lists / queries, ceil_div(row_count, k));
    std::int64_t best = fewest_slices();
    std::int64_t best_waves = ceil_div(groups * best, blocks);
    for (int waves = 1; waves <= kMostWaves; ++waves) {
      const std::int64_t slices = std::min(waves * blocks / groups, most);
      if (slices > best && 16 * waves * best < 15 * best_waves * slices) {
        best = slices;
        best_waves = waves;
      }
    }
    return best;
  }
};

/// The argument of every kernel.
template <class T>
struct Job {
  Search<T> search;
  Batch batch;
  Planner planner;
  /// [query of the batch][slice][k], where the plan has several slices.
  Neighbor<T>* partial;
};

}  // namespace bench::search::gpu::brute
