#include "kernels/search/cuda/tensor_filter/filter_plan.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/math.hpp"
#include "kernels/search/cuda/costs.hpp"

namespace bench::search::gpu {
namespace {

constexpr double kCandidateBytes = 8;
constexpr double kPageBytes = kCandidateBytes * kPageSize;
constexpr int kMostPages = 256;
/// The lists may take as much memory as the rows do, within these limits, and so may their pool.
constexpr double kLeastBytes = 160e6;
constexpr double kMostBytes = 2e9;
/// What a sweep may expect to keep in L2.
constexpr int kCacheBytes = 32 << 20;
/// Workers that share rows would drift apart in a longer run.
constexpr int kLongestRun = 256;
/// On an H100, collecting and ranking a candidate takes as long as this many multiply-adds.
constexpr double kProductsPerCandidate = 60000;

double real(std::int64_t count) { return static_cast<double>(count); }

double point_bytes(const FilterPlan& plan) { return 2.0 * kSliceWidth * plan.slices + 4; }

/// Beside its point: a threshold, a count, a place among those passed on, a table of pages, and a
/// list that first holds the groups' maxima.
double list_bytes(const FilterPlan& plan) {
  return 16 + 4.0 * plan.pages_per_list +
         std::max(kCandidateBytes * plan.capacity, 4.0 * plan.groups);
}

double packed_bytes(const FilterPlan& plan, std::int64_t points) {
  return point_bytes(plan) * real(round_up(points, kTileSize));
}

/// The first pass costs rows / stride scores a query, and leaves k * stride candidates. With k = 1
/// most of those are never collected, because each one raises the threshold.
int choose_stride(const SearchShape& shape, int groups) {
  const double products = real(shape.rows) * real(std::max<std::int64_t>(shape.dim, 64));
  const double cheapest = std::sqrt(products / kProductsPerCandidate / real(shape.k));
  const double stride = shape.k == 1 ? std::min(4 * cheapest, 128.0) : std::min(cheapest, 32.0);
  const double sample = std::max(real(shape.rows) / stride, 2.0 * groups);
  return static_cast<int>(ceil_div(shape.rows, round_up(std::llround(sample), kTileSize)));
}

/// Long enough for a warp to have found two rounds of work for its 32 lanes.
int choose_drain_period(const SearchShape& shape, int stride) {
  constexpr double kScoresPerWarp = 16.0 * kTileSize;
  const double finds_per_tile = kScoresPerWarp * real(shape.k) * stride / real(shape.rows);
  return static_cast<int>(std::clamp(2 * 32 / finds_per_tile, 1.0, 1024.0));
}

/// Where the queries are the rows, a tile can serve both if all lists are open at once.
void choose_batch(const SearchShape& shape, double memory, FilterPlan& plan) {
  const double room = memory / real(round_up(shape.queries, kTileSize));
  plan.triangular =
      shape.pairs != Pairs::all && room >= 4.0 * plan.groups + 4 * plan.pages_per_list;
  if (plan.triangular) {
    plan.capacity = static_cast<int>(std::min<double>(plan.capacity, room / kCandidateBytes));
    plan.batch = shape.queries;
    return;
  }
  const double fitting = memory / (point_bytes(plan) + list_bytes(plan));
  const std::int64_t most =
      std::max<std::int64_t>(std::llround(fitting) / kTileSize, 1) * kTileSize;
  plan.batch = round_up(ceil_div(shape.queries, ceil_div(shape.queries, most)), kTileSize);
}

}  // namespace

FilterPlan plan_filter(const SearchShape& shape) {
  // Distances crowd together as dim grows, so more of them fall within the error bound.
  const int near = static_cast<int>(shape.k * (3 + shape.dim / 256));
  const int most = static_cast<int>(std::max<std::int64_t>(2 * shape.k + 512, 1024));
  FilterPlan plan;
  plan.slices = static_cast<int>(ceil_div(shape.dim, kSliceWidth));
  plan.groups = round_up(std::min(near, most), kGroupsPerBlock);
  plan.stride = choose_stride(shape, plan.groups);
  plan.head = shape.pairs == Pairs::earlier && plan.stride > 1 ? kTileSize : 0;
  plan.sampled = plan.head + static_cast<int>(shape.rows / plan.stride);
  plan.drain_period = choose_drain_period(shape, plan.stride);
  plan.capacity = shape.k == 1 ? 256 : std::max(plan.stride * (near + 24), 128);
  const std::int64_t beyond = most_worth_measuring(shape) - plan.capacity;
  plan.pages_per_list =
      static_cast<int>(std::clamp<std::int64_t>(ceil_div(beyond, kPageSize), 1, kMostPages));

  const double memory =
      std::clamp(real(shape.rows * shape.dim * shape.value_bytes), kLeastBytes, kMostBytes);
  choose_batch(shape, memory, plan);
  plan.pool_pages =
      static_cast<int>(std::min(real(plan.batch * plan.pages_per_list), memory / kPageBytes));
  plan.finalists =
      ranks_by_block(shape) ? 0 : std::min({plan.capacity, std::max(2 * near, 256), most});
  return plan;
}

double bytes_of(const FilterPlan& plan) {
  return packed_bytes(plan, plan.sampled) + (plan.triangular ? 0 : packed_bytes(plan, plan.batch)) +
         list_bytes(plan) * real(round_up(plan.batch, kTileSize)) + kPageBytes * plan.pool_pages;
}

Sweep balance(Sweep tiles, int slices, int workers, int longest_run) {
  const int columns_in_cache = kCacheBytes / (kTileSize * kSliceWidth * 2 * slices);
  tiles.band = tiles.columns <= columns_in_cache ? tiles.columns : columns_in_cache / 2;
  const std::int64_t height = tiles.end_row - tiles.first_row;
  if (tiles.triangular) {
    // Runs on the diagonal are cut short, and only many runs to a worker even that out.
    const std::int64_t run = height * tiles.columns / (96 * std::int64_t{workers});
    tiles.run = static_cast<int>(std::clamp<std::int64_t>(run, 1, std::min(longest_run, 32)));
    return tiles;
  }
  // Starting a run costs about as much as two tiles.
  const auto duration = [&](std::int64_t run) {
    return ceil_div(ceil_div(height, run) * tiles.columns, workers) * (run + 2);
  };
  tiles.run = 1;
  for (int run = 2; run <= std::min(longest_run, kLongestRun); ++run) {
    if (duration(run) < duration(tiles.run)) tiles.run = run;
  }
  return tiles;
}

}  // namespace bench::search::gpu
