// How the tensor-core filter divides a search, decided from its sizes alone.
#pragma once

#include <cstdint>
#include <optional>

#include "harness/core/implementation.hpp"
#include "workloads/search/tile_walk.hpp"

namespace bench::search {

/// The parameter `tensor_cores`. `on` uses them even where they do not pay, and `portable` also
/// keeps to the instructions of sm_80.
enum class TensorCores { automatic, on, portable, off };

TensorCores tensor_cores_of(const Params& params);

/// Which rows a query may be given. With the last two, the queries are the rows themselves, and k
/// is 1.
enum class Pairs { all, others, earlier };

struct SearchShape {
  std::int64_t rows = 0;
  std::int64_t queries = 0;
  std::int64_t dim = 0;
  std::int64_t k = 1;
  DType precision = DType::f32;
  Pairs pairs = Pairs::all;
  /// Compares directions: each point is scaled to length 1, and zero vectors take no part.
  bool unit = false;
};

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
  /// The most candidates that a query can collect, and the most that are re-ranked.
  int capacity = 0;
  int finalists = 0;
  /// A block re-ranks a query, in place of a warp.
  bool ranks_by_block = false;
  /// Tiles after which the warps of a block sort their finds into the queries' lists.
  int drain_period = 0;
  /// Where the queries are the rows: one f16 copy serves as both, and each pair is scored once.
  bool triangular = false;
  /// Rows and queries that are held in f16 at one time.
  std::int64_t panel = 0;
  std::int64_t batch = 0;
};

/// Whether the filter can be expected to beat the plain search, with room to fail on bad data.
bool filter_pays(const SearchShape& shape);

/// Empty if the filter cannot do this search within `memory` bytes.
std::optional<FilterPlan> plan_filter(const SearchShape& shape, double memory);

/// What the buffers of a plan take.
double bytes_of(const FilterPlan& plan);

/// Chooses the run and the band of `tiles`, so that `workers` finish together.
Sweep balance(Sweep tiles, int slices, int workers, int longest_run);

}  // namespace bench::search
