#include "kernels/search/cpu/schedule.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "kernels/math.hpp"
#include "kernels/search/cpu/filter.hpp"

namespace bench::search::cpu {
namespace {

/// For a block, and again for a chunk.
constexpr std::int64_t kCacheBytes = 256 << 10;
constexpr std::int64_t kMaxBlockPanels = 8;
/// Bounds the memory of a block's queues.
constexpr std::int64_t kMaxBlockNeighbors = 1 << 15;
/// Enough that the threads finish together.
constexpr std::int64_t kTurnsPerThread = 32;

std::int64_t between_one_and(std::int64_t most, std::int64_t value) {
  return std::max<std::int64_t>(1, std::min(most, value));
}

}  // namespace

Schedule::Schedule(const Sizes& sizes, int panel_width, std::int64_t point_bytes, int threads)
    : sizes_(sizes) {
  const std::int64_t cached_points = kCacheBytes / point_bytes;
  chunk_size_ = round_up(between_one_and(kMaxChunkRows, cached_points), kGroupSize);

  const std::int64_t turns = threads == 1 ? 1 : kTurnsPerThread * threads;
  const std::int64_t chunks = ceil_div(sizes.rows, chunk_size_);
  const std::int64_t panels = ceil_div(sizes.queries, panel_width);
  const std::int64_t block_panels =
      std::min({cached_points / panel_width, kMaxBlockNeighbors / sizes.k / panel_width,
                ceil_div(panels, threads), panels * chunks / turns});
  block_size_ = between_one_and(kMaxBlockPanels, block_panels) * panel_width;
  parts_ = between_one_and(chunks, ceil_div(turns, std::max<std::int64_t>(blocks(), 1)));
}

std::int64_t Schedule::blocks() const { return ceil_div(sizes_.queries, block_size_); }

Range Schedule::block(std::int64_t index) const {
  const std::int64_t first = index * block_size_;
  return {first, std::min(block_size_, sizes_.queries - first)};
}

Schedule::Tour Schedule::tour(Range queries) const {
  // Rows that take offers too must not be met by all threads at once, nor before they have a limit.
  // So there each block starts with its own rows.
  const std::int64_t first_row = sizes_.pairs == Pairs::others ? queries.first : 0;
  return {sizes_.pairs == Pairs::all ? sizes_.rows : queries.end(), chunk_size_, first_row};
}

Schedule::Tour::Tour(std::int64_t rows, std::int64_t chunk_size, std::int64_t first_row)
    : rows_(rows),
      chunk_size_(chunk_size),
      stops_(ceil_div(rows, chunk_size)),
      start_(first_row / chunk_size),
      leap_(static_cast<std::int64_t>(stops_ / std::numbers::phi)) {
  while (std::gcd(leap_, stops_) != 1) ++leap_;
}

Range Schedule::Tour::chunk(std::int64_t stop) const {
  const std::int64_t first = (start_ + stop * leap_) % stops_ * chunk_size_;
  return {first, std::min(chunk_size_, rows_ - first)};
}

}  // namespace bench::search::cpu
