// How small_set divides a search, decided from its sizes alone.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/math.hpp"
#include "kernels/search/cuda/choice.hpp"

namespace bench::search::gpu::small {

/// strips.cuh has the layout behind these.
inline constexpr int kPageRows = 128;
inline constexpr int kPageStrips = 4;
inline constexpr int kStepWidth = 16;
inline constexpr int kTailWidth = 5;
/// The pages whose groups fill a warp's table.
inline constexpr int kTablePages = 8;
/// Each lane's heap is in shared memory, and a warp's must fit in any card's.
inline constexpr int kLargestHeap = 64;
/// For the queries of one launch, where there are no heaps.
inline constexpr std::int64_t kMostMarkBytes = 256 << 20;

/// Which rows the first pass sees. Each of `parts` fills a table from kTablePages runs of strips,
/// and answers for a share of k.
struct Sampling {
  int parts;
  int share;
  /// The strips of a run, in 64ths. Rounded down, they would leave up to half of the rows out.
  int run_length;

  constexpr int first_strip(int run) const { return run * run_length / 64; }
};

struct Plan {
  explicit Plan(const SearchShape& shape) {
    // The k-th best of a table's 32 groups is a poor threshold once k is past half of them. Only
    // a little past, it still beats filling a second table.
    const auto k = static_cast<int>(shape.k);
    const int parts = k <= 22 ? 1 : ceil_div(k, 16);
    const int runs = kTablePages * parts;
    pages = std::max(static_cast<int>(ceil_div(shape.rows, kPageRows)), runs / kPageStrips);
    steps = ceil_div(std::max(static_cast<int>(shape.dim) - kTailWidth, 0), kStepWidth);
    // Sampling one row in `stride` leaves k * stride to measure. This makes the sum of both least.
    const double stride = std::max(std::sqrt(static_cast<double>(shape.rows) / (160.0 * k)), 1.0);
    const int strips = std::max(static_cast<int>(kPageStrips * pages / stride), runs);
    sampling = {parts, ceil_div(k, parts), 64 * strips / runs};
    least_candidates = k * stride;
  }

  double sampled_share() const {
    return sampling.first_strip(kTablePages * sampling.parts) / (1.0 * kPageStrips * pages);
  }
  /// Of a query: a bit for each row, in whole tables.
  int mark_bytes() const { return round_up(pages, kTablePages) * kPageRows / 8; }

  int pages;
  int steps;
  Sampling sampling;
  /// Of a query. Up to twice as many are usual, since near rows share groups.
  double least_candidates;
};

}  // namespace bench::search::gpu::small
