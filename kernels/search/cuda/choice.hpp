// Which path a search takes, decided from its sizes alone.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "bench/search.hpp"

namespace bench::search::gpu {

/// The matrix instructions of the code that was loaded for a device: those of sm_75, sm_80 and
/// sm_90a.
enum class Instructions { none, short_mma, mma, wgmma };

struct SearchShape {
  std::int64_t rows = 0;
  std::int64_t queries = 0;
  std::int64_t dim = 0;
  std::int64_t k = 1;
  /// Of f32 or f64.
  int value_bytes = 4;
  Pairs pairs = Pairs::all;
};

enum class PathKind { brute_force, radix_select, tiny_set, small_set, group_scan, tensor_filter };

std::string_view name_of(PathKind path);

/// What each path can do.
inline constexpr std::int64_t kMaxK = 1024;
inline constexpr std::int64_t kMaxDim = 8192;
inline constexpr int kRadixRowBits = 24;
inline constexpr std::int64_t kRadixTableBytes = 128'000'000;
inline constexpr int kTinySetMaxK = 16;
inline constexpr int kTinySetMaxDim = 16;
inline constexpr int kTinySetMaxRows = 3072;
inline constexpr std::int64_t kSmallSetMaxK = 256;
inline constexpr std::int64_t kSmallSetMaxDim = 261;
inline constexpr std::int64_t kSmallSetMaxRows = 1 << 20;

/// The paths that can do the search, the quickest first. brute_force is always among them, since
/// the others may not find their memory. Throws std::invalid_argument for an unknown Options::path.
std::vector<PathKind> rank_paths(const SearchShape& shape, Instructions instructions,
                                 const Options& options);

}  // namespace bench::search::gpu
