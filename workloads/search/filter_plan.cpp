#include "workloads/search/filter_plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/math.hpp"

namespace bench::search {
namespace {

constexpr std::int64_t kMaxK = 1024;
constexpr std::int64_t kMaxDim = 8192;
/// Kernels number rows with an int.
constexpr std::int64_t kMaxRows = std::numeric_limits<int>::max() - 2 * kTileSize;

constexpr double kCandidateBytes = 8;
/// What a sweep may expect to keep in L2.
constexpr int kCacheBytes = 32 << 20;
/// Workers that share rows would drift apart in a longer run.
constexpr int kLongestRun = 256;
/// On an H100, collecting one candidate takes as long as this many multiply-adds of the tiles.
constexpr double kProductsPerCandidate = 35000;

double real(std::int64_t count) { return static_cast<double>(count); }

double point_bytes(const FilterPlan& plan) { return 2.0 * kSliceWidth * plan.slices + 4; }

/// Beside its point: a threshold, a count, and a list that first holds the groups' maxima.
double list_bytes(const FilterPlan& plan) {
  return 8 + std::max(kCandidateBytes * plan.capacity, 4.0 * plan.groups);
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

/// Warps alone are too few for a few queries, or where each needs much shared memory. They also
/// wait too long for many long rows.
bool ranks_by_block(const SearchShape& shape) {
  return shape.queries <= 1024 || shape.k > 256 ||
         shape.k * shape.dim * size_of(shape.precision) >= 96'000;
}

// The next two are fitted to an H100. Only their ratio is used.
double plain_ns(const SearchShape& shape) {
  const double rows = real(shape.rows);
  const double queries = real(round_up(shape.queries, shape.queries <= 64 ? 32 : 128));
  const double per_pair = shape.pairs == Pairs::all ? 5e-4 + 8.5e-5 * real(shape.dim)
                                                    : 7.5e-4 + 2.5e-5 * real(shape.dim);
  const double words = shape.precision == DType::f32 ? 1 : 2;
  const double per_neighbour = 0.15 + 5.5e-5 * rows;
  return 15e3 + 40 * real(shape.dim) +
         queries * (rows * per_pair * words + real(shape.k) * per_neighbour);
}

double filter_ns(const SearchShape& shape) {
  const double rows = real(shape.rows);
  const double width = real(round_up(shape.dim, kSliceWidth));
  const double bytes = real(shape.dim * size_of(shape.precision));
  const double per_pair = std::max(2.7e-4, (shape.pairs == Pairs::all ? 3.3e-6 : 1.7e-6) * width);
  const double per_query = 1.5 + real(shape.k) * (0.2 + 3e-4 * bytes);
  // A few queries take as long to rank as enough to fill the device.
  const double ranked = std::max(real(shape.queries), 400.0);
  return 60e3 + rows * (bytes + 2 * width) / 2700 +
         rows * real(round_up(shape.queries, kTileSize)) * per_pair + ranked * per_query;
}

std::int64_t whole_tiles(double points, std::int64_t most) {
  return std::min(static_cast<std::int64_t>(points / kTileSize) * kTileSize, most);
}

/// A tile then serves its rows as well as its columns, so all lists must be open at once.
bool fit_triangle(const SearchShape& shape, double memory, FilterPlan& plan) {
  const double list = memory / real(round_up(shape.rows, kTileSize)) - point_bytes(plan) - 8;
  if (shape.pairs == Pairs::all || list < 4.0 * plan.groups) return false;
  plan.triangular = true;
  plan.capacity = static_cast<int>(std::min<double>(plan.capacity, list / kCandidateBytes));
  plan.panel = plan.batch = shape.rows;
  return true;
}

/// Rows that do not all fit are packed again for each batch, so they get most of the memory.
bool fit_in_parts(const SearchShape& shape, double memory, FilterPlan& plan) {
  const double query_bytes = point_bytes(plan) + list_bytes(plan);
  const double for_rows = std::min(0.8 * memory, memory - kTileSize * query_bytes);
  plan.panel = whole_tiles(for_rows / point_bytes(plan), shape.rows);
  if (plan.panel <= 0) return false;
  memory -= packed_bytes(plan, plan.panel);
  const std::int64_t most =
      whole_tiles(memory / query_bytes, round_up(std::min(shape.queries, kMaxRows), kTileSize));
  if (most <= 0) return false;
  plan.batch = round_up(ceil_div(shape.queries, ceil_div(shape.queries, most)), kTileSize);
  return true;
}

}  // namespace

TensorCores tensor_cores_of(const Params& params) {
  const std::string& choice = params.text("tensor_cores");
  if (choice == "on") return TensorCores::on;
  if (choice == "portable") return TensorCores::portable;
  return choice == "off" ? TensorCores::off : TensorCores::automatic;
}

bool filter_pays(const SearchShape& shape) {
  // Data that defeats the filter costs both searches, which should stay near the plain one's time.
  // For long points the plain search is so slow that any gain is worth that risk.
  // With k = 1 such queries fail late, while being ranked, and a few do not share that wait.
  const bool fails_late = shape.k == 1 && shape.pairs == Pairs::all && shape.queries <= kTileSize;
  const double worthwhile = shape.dim >= 256 ? 0.9 : fails_late ? 1.0 / 3 : 0.4;
  // Where hundreds of neighbours are a good part of the rows, a table of all distances is faster.
  const bool measures_much_again = shape.k > 256 && shape.rows <= 20 * shape.k;
  return shape.queries > 8 && !measures_much_again &&
         filter_ns(shape) < worthwhile * plain_ns(shape);
}

std::optional<FilterPlan> plan_filter(const SearchShape& shape, double memory) {
  if (shape.queries == 0 || shape.rows > kMaxRows || shape.k > kMaxK || shape.dim > kMaxDim) {
    return std::nullopt;
  }
  // Distances crowd together as dim grows, so more of them fall within the error bound.
  const int near = static_cast<int>(shape.k * (3 + shape.dim / 256));
  // At the largest k, this many finalists in f64 fit in the shared memory of any card's block.
  const int most = static_cast<int>(std::max<std::int64_t>(2 * shape.k + 512, 1024));
  FilterPlan plan;
  plan.slices = static_cast<int>(ceil_div(shape.dim, kSliceWidth));
  plan.groups = round_up(std::min(near, most), kGroupsPerBlock);
  plan.stride = choose_stride(shape, plan.groups);
  plan.head = shape.pairs == Pairs::earlier && plan.stride > 1 ? kTileSize : 0;
  plan.sampled = plan.head + static_cast<int>(shape.rows / plan.stride);
  plan.drain_period = choose_drain_period(shape, plan.stride);
  plan.capacity = shape.k == 1 ? 256 : std::max(plan.stride * (near + 24), 128);
  memory -= packed_bytes(plan, plan.sampled);
  if (!fit_triangle(shape, memory, plan) && !fit_in_parts(shape, memory, plan)) return std::nullopt;
  plan.finalists = std::min({plan.capacity, std::max(2 * near, 256), most});
  plan.ranks_by_block = ranks_by_block(shape);
  return plan;
}

double bytes_of(const FilterPlan& plan) {
  return packed_bytes(plan, plan.sampled) + packed_bytes(plan, plan.panel) +
         (plan.triangular ? 0 : packed_bytes(plan, plan.batch)) +
         list_bytes(plan) * real(round_up(plan.batch, kTileSize));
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

}  // namespace bench::search
