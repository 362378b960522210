#include "kernels/search/cuda/choice.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>
#include <string>

#include "kernels/search/cuda/costs.hpp"
#include "kernels/search/cuda/tile_sizes.hpp"

namespace bench::search::gpu {
namespace {

constexpr std::array<std::string_view, 6> kNames = {"brute_force", "radix_select", "tiny_set",
                                                    "small_set",   "group_scan",   "tensor_filter"};

/// Kernels number packed rows with an int.
constexpr std::int64_t kMaxPackedRows = std::numeric_limits<int>::max() - 2 * kTileSize;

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

}  // namespace bench::search::gpu
