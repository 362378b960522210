#pragma once

// The most frequent of a query's k labels, the lowest on a tie. Neither version counts into a
// table, so there may be any number of classes.

#include <cstdint>
#include <limits>

#include "kernels/cuda/warp.cuh"

namespace bench::knn {

/// By one thread, from registers. Negative labels mark unused places.
template <int kPlaces>
__device__ std::int64_t thread_vote(const std::int64_t (&labels)[kPlaces]) {
  std::int64_t winner = 0;
  int most = 0;
#pragma unroll
  for (int i = 0; i < kPlaces; ++i) {
    int votes = 1;
#pragma unroll
    for (int j = i + 1; j < kPlaces; ++j) votes += labels[j] == labels[i];
    if (labels[i] >= 0 && (votes > most || (votes == most && labels[i] < winner))) {
      winner = labels[i];
      most = votes;
    }
  }
  return winner;
}

/// By a whole warp, over `label_of(0)` to `label_of(k - 1)`. Every lane gets the result.
template <class LabelOf>
__device__ std::int64_t warp_vote(int k, LabelOf label_of) {
  std::int64_t winner = 0;
  int most = 0;
  // Each pass counts one class and finds the next, until the labels left are too few to win.
  std::int64_t current = -1;
  for (int left = k; left > most;) {
    std::int64_t next = std::numeric_limits<std::int64_t>::max();
    int votes = 0;
    for (int j = cuda::lane_index(); j < k; j += cuda::kWarpSize) {
      const std::int64_t label = label_of(j);
      votes += label == current;
      if (label > current && label < next) next = label;
    }
    votes = cuda::warp_sum(votes);
    if (votes > most) {
      winner = current;
      most = votes;
    }
    left -= votes;
    current = cuda::warp_min(next);
  }
  return winner;
}

}  // namespace bench::knn
