#pragma once

namespace bench::search::gpu {

/// The rows of a tile of scores, and its columns. Packed points come in whole tiles.
inline constexpr int kTileSize = 256;
/// Points are stored and multiplied in slices of this many coordinates.
inline constexpr int kSliceWidth = 32;

}  // namespace bench::search::gpu
