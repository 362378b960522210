// How the tensor-core filter divides a search, decided from its sizes alone.
#pragma once

#include <cstdint>

#include "kernels/search/cuda/choice.hpp"
#include "kernels/search/cuda/tensor_filter/tile_walk.hpp"

namespace bench::search::gpu {

/// The candidates in a page of a long list.
inline constexpr int kPageSize = 512;

/// In the first pass, a block keeps a query's best score in each of this many groups of rows.
inline constexpr int kGroupsPerBlock = 64;

struct FilterPlan {
  int slices = 0;
  /// The first pass sees one row in `stride`, and keeps the best score in each of `groups`.
  int stride = 0;
  int groups = 0;
  /// Queries that may only have earlier rows would see next to none of those, so it also sees this
  /// many rows from the start. Some then count twice, which does no harm when k is 1.
  int head = 0;
  int sampled = 0;
  /// The candidates that a list has room for, the pages that it may add, and the pages of all
  /// lists.
  int capacity = 0;
  int pages_per_list = 0;
  int pool_pages = 0;
  /// The most that a warp ranks. 0 where blocks rank every query.
  int finalists = 0;
  /// Tiles after which the warps of a block sort their finds into the queries' lists.
  int drain_period = 0;
  /// Where the queries are the rows: one f16 copy serves as both, and each pair is scored once.
  bool triangular = false;
  /// The queries whose lists are open at one time.
  std::int64_t batch = 0;
};

FilterPlan plan_filter(const SearchShape& shape);

/// What the buffers of a plan take, beside the packed rows and the warps' logs.
double bytes_of(const FilterPlan& plan);

/// Chooses the run and the band of `tiles`, so that `workers` finish together.
Sweep balance(Sweep tiles, int slices, int workers, int longest_run);

}  // namespace bench::search::gpu
