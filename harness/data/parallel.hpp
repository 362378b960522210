#pragma once

#include <cstdint>
#include <functional>

namespace bench {

/// Enough elements for light work on each to outweigh handing a block to a thread.
inline constexpr std::int64_t kLightBlock = std::int64_t{1} << 16;

using BlockBody = std::function<void(std::int64_t begin, std::int64_t end)>;

/// Calls `body` for [0, block), [block, 2 block) and so on up to `count`, on every usable thread.
/// The blocks do not depend on the number of threads, and neither does the exception that comes
/// out: it is the earliest block's. No thread is left to spin beside a timed kernel.
void for_each_block(std::int64_t count, std::int64_t block, const BlockBody& body);

}  // namespace bench
