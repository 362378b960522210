// A team sorts distinct values in shared memory, in place.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/cuda/team.cuh"

namespace bench::cuda {

/// Counting needs no barriers between its steps, but its work grows with the square.
inline constexpr int kMostCounted = 256;

/// A member takes a value, whose place is the number of those below it.
template <class Team, class T>
__device__ void sort_by_counting(T* values, int count) {
  const bool has_value = Team::member() < count;
  T own{};
  int place = 0;
  if (has_value) {
    own = values[Team::member()];
#pragma unroll 8
    for (int i = 0; i < count; ++i) place += values[i] < own;
  }
  Team::sync();
  if (has_value) values[place] = own;
  Team::sync();
}

/// Orders each place that lacks the bit `reach` with the one that differs from it in `flipped`.
template <class Team, class T>
__device__ void order_pairs(T* values, int count, int reach, int flipped) {
  for (int pair = Team::member();; pair += Team::kSize) {
    const int low = pair + (pair & -reach);
    if (low >= count) break;
    const int high = low ^ flipped;
    if (high >= count) continue;
    const T first = values[low];
    const T second = values[high];
    if (second < first) {
      values[low] = second;
      values[high] = first;
    }
  }
  Team::sync();
}

/// A bitonic network that meets each run with the mirror image of the next. Every exchange then
/// moves the lesser value down, so the places from `count` on need no padding.
template <class Team, class T>
__device__ void sort_by_merging(T* values, int count) {
  for (int run = 1; run < count; run *= 2) {
    order_pairs<Team>(values, count, run, 2 * run - 1);
    for (int reach = run / 2; reach > 0; reach /= 2) order_pairs<Team>(values, count, reach, reach);
  }
}

/// Every member must see the values before, and sees them sorted after.
template <class Team, class T>
__device__ void sort(T* values, int count) {
  if (count <= std::min(+Team::kSize, +kMostCounted)) {
    sort_by_counting<Team>(values, count);
  } else {
    sort_by_merging<Team>(values, count);
  }
}

/// The most that `sort` makes for up to `count` values.
constexpr int comparisons_to_sort(int count) {
  const int counted = std::min(count, kMostCounted);
  const int merges = std::bit_width(static_cast<unsigned>(count));
  return std::max(counted * counted, count * merges * (merges + 1) / 2);
}

}  // namespace bench::cuda
