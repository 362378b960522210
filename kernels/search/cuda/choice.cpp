// The costs are nanoseconds on an H100, fitted by scripts/search_costs.py. Only their ratios are
// used, and those differ less between cards than the costs do.

#include "kernels/search/cuda/choice.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "kernels/math.hpp"
#include "kernels/search/cuda/tile_sizes.hpp"

namespace bench::search::gpu {
namespace {

constexpr std::array<std::string_view, 6> kNames = {"brute_force", "radix_select", "tiny_set",
                                                    "small_set",   "group_scan",   "tensor_filter"};

/// Kernels number packed rows with an int.
constexpr std::int64_t kMaxPackedRows = std::numeric_limits<int>::max() - 2 * kTileSize;

double real(std::int64_t count) { return static_cast<double>(count); }

bool uses_tensor_cores(PathKind path) { return path >= PathKind::tiny_set; }

bool can_do(PathKind path, const SearchShape& shape, Metric metric, Instructions instructions) {
  const bool is_bounded = shape.k <= kMaxK && shape.dim <= kMaxDim && shape.rows <= kMaxPackedRows;
  if (path == PathKind::brute_force) return true;
  if (path == PathKind::tensor_filter) return is_bounded && instructions >= Instructions::mma;
  if (!is_bounded || shape.pairs != Pairs::all) return false;
  if (path == PathKind::radix_select) {
    return shape.rows < 1 << kRadixRowBits && shape.rows * shape.value_bytes <= kRadixTableBytes;
  }
  if (path == PathKind::tiny_set) {
    return instructions == Instructions::wgmma && metric == Metric::euclidean &&
           shape.k <= kTinySetMaxK && shape.dim <= kTinySetMaxDim && shape.rows <= kTinySetMaxRows;
  }
  if (instructions == Instructions::none) return false;
  return path == PathKind::group_scan ||
         (shape.k <= kSmallSetMaxK && shape.dim <= kSmallSetMaxDim &&
          shape.rows <= kSmallSetMaxRows);
}

double exact_pair_ns(const SearchShape& shape) {
  const double words = real(shape.dim * shape.value_bytes) / 4;
  return shape.pairs == Pairs::all ? 5e-4 + 8.5e-5 * words : 7.5e-4 + 2.5e-5 * words;
}

double cost_ns(PathKind path, const SearchShape& shape, bool is_searched_once) {
  const double rows = real(shape.rows);
  const double queries = real(shape.queries);
  const double dim = real(shape.dim);
  const double k = real(shape.k);
  const double bytes = dim * shape.value_bytes;
  const double width = real(round_up(shape.dim, kSliceWidth));
  const double packing = is_searched_once ? 8e3 + rows * (bytes + 2 * width) / 2700 : 0;
  switch (path) {
    case PathKind::brute_force:
      return 15e3 + 40 * dim + rows * bytes / 2500 +
             queries * (rows * exact_pair_ns(shape) + k * (0.15 + 5.5e-5 * rows));
    case PathKind::radix_select:
      return 12e3 + rows * bytes / 2500 + queries * (5 + rows * (exact_pair_ns(shape) + 0.008));
    case PathKind::tiny_set:
      return 20e3 + queries * 0.25;
    case PathKind::small_set:
      return 20e3 +
             std::max(queries, 30e3) * (rows * 1e-5 + k * 1e-3 * std::log2(2 * k)) * (dim + 8);
    case PathKind::group_scan:
      return 25e3 + packing + std::ceil(queries / 64) * (rows * width / 1400 + 5e3) + queries * 100;
    case PathKind::tensor_filter:
      break;
  }
  const double per_pair = std::max(2.7e-4, (shape.pairs == Pairs::all ? 3.3e-6 : 1.7e-6) * width);
  return 52e3 + packing + rows * real(round_up(shape.queries, kTileSize)) * per_pair +
         std::max(queries, 400.0) * (1.5 + k * (0.2 + 3e-4 * bytes));
}

}  // namespace

std::string_view name_of(PathKind path) { return kNames.at(static_cast<std::size_t>(path)); }

std::vector<PathKind> rank_paths(const SearchShape& shape, Instructions instructions,
                                 const Options& options) {
  if (!options.path.empty() && std::ranges::count(kNames, options.path) == 0) {
    std::string message = "a GPU has no path '" + std::string(options.path) + "'. Its paths:";
    for (const std::string_view name : kNames) (message += ' ') += name;
    throw std::invalid_argument(message);
  }
  const auto is_asked_for = [&](PathKind path) {
    if (!options.path.empty()) return options.path == name_of(path);
    if (options.tensor_cores == TensorCores::off) return path == PathKind::brute_force;
    return options.tensor_cores == TensorCores::automatic || uses_tensor_cores(path);
  };
  std::vector<PathKind> paths;
  for (std::size_t number = 0; number < kNames.size(); ++number) {
    const auto path = static_cast<PathKind>(number);
    if (can_do(path, shape, options.metric, instructions)) paths.push_back(path);
  }
  std::ranges::sort(paths, {}, [&](PathKind path) {
    return std::pair(!is_asked_for(path), cost_ns(path, shape, options.is_searched_once));
  });
  return paths;
}

std::int64_t most_worth_measuring(const SearchShape& shape) {
  // A candidate is listed and then read alone, where brute force shares each row among queries.
  const double candidate_ns = 0.1 + 3e-4 * real(shape.dim * shape.value_bytes);
  return static_cast<std::int64_t>(0.7 * real(shape.rows) * exact_pair_ns(shape) / candidate_ns);
}

}  // namespace bench::search::gpu
