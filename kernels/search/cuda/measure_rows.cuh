#pragma once

#include "kernels/cuda/team.cuh"
#include "kernels/search/cuda/search.cuh"

namespace bench::search::gpu {

template <class Team, int kLanes, bool kAligned, class T, class RowAt, class Take>
__device__ void measure_by_lanes(const Search<T>& search, std::int64_t query, int count,
                                 RowAt row_at, Take take) {
  constexpr int kSize = Chunk<T>::kSize;
  const int member = lane_index() % kLanes;
  for (int first = 0; first < count; first += Team::kSize / kLanes) {
    const int i = first + Team::member() / kLanes;
    const int row = i < count ? row_at(i) : -1;
    T sum = 0;
    if (row >= 0) {
#pragma unroll 4
      for (int c = member * kSize; c < search.rows.dim; c += kLanes * kSize) {
        sum = add_terms(search.sums_products(), sum,
                        search.queries.template load<kAligned>(search.queries.row(query), c),
                        search.rows.template load<kAligned>(search.rows.row(row), c));
      }
    }
    sum = group_sum<kLanes>(sum);
    if (row < 0 || member > 0) continue;
    take(i, Neighbor<T>{key_of(search.measure_of(sum, row)), static_cast<std::uint32_t>(row)});
  }
}

/// A team measures `row_at(0)` to `row_at(count - 1)` exactly, passing over negative ones, and
/// calls `take(i, neighbor)` for each. A group of lanes takes a row, so its loads are adjacent.
template <class Team, class T, class RowAt, class Take>
__device__ void measure_rows(const Search<T>& search, std::int64_t query, int count, RowAt row_at,
                             Take take) {
  if (!search.rows.aligned()) {
    measure_by_lanes<Team, 8, false>(search, query, count, row_at, take);
  } else if (search.rows.dim < 2 * kWarpSize * Chunk<T>::kSize) {
    measure_by_lanes<Team, 8, true>(search, query, count, row_at, take);
  } else {
    measure_by_lanes<Team, kWarpSize, true>(search, query, count, row_at, take);
  }
}

}  // namespace bench::search::gpu
