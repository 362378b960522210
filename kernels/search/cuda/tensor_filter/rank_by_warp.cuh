// Most lists are short. A warp takes the threshold again from the k-th best in such a list,
// measures the finalists that still reach it, and sorts them. It passes the other lists on to
// rank_by_block.
#pragma once

#include "kernels/cuda/sort.cuh"
#include "kernels/search/cuda/measure_rows.cuh"
#include "kernels/search/cuda/query_list.cuh"
#include "kernels/search/cuda/tensor_filter/candidates.cuh"
#include "kernels/search/cuda/tensor_filter/warp_keys.cuh"

namespace bench::search::gpu {

/// Blocks of one warp would leave half of a multiprocessor empty.
inline constexpr int kRankingWarps = 2;

template <class T>
struct WarpRanking {
  Search<T> search;
  CandidateLists lists;
  /// The number of the batch's first query.
  std::int64_t first_query;
  int most_finalists;
  /// Counted from the batch's first query.
  QueryList passed_on;
};

/// Returns how many the finalists are, or more than `most` if a warp should not rank them.
template <class T>
__device__ int choose_finalists(const CandidateLists& lists, int query, Neighbor<T>* finalists,
                                int most) {
  const CandidateLists::List list = lists.of(query);
  if (list.size < 0 || list.size > list.capacity) return most + 1;
  if (list.size == 0) return 0;
  const WarpKeys keys(list.size, [&](int i) { return key_of(list.own[i].score); });
  const float threshold =
      lists.bound.threshold(list.term, value_of<float>(keys.kth_largest(lists.k)));
  if (threshold == ErrorBound::kUndecided) return most + 1;

  int kept = 0;
  for (int first = 0; first < list.size; first += kWarpSize) {
    const int i = first + lane_index();
    const bool keep = i < list.size && list.own[i].score >= threshold;
    const unsigned keeping = __ballot_sync(kAllLanes, keep);
    const int place = kept + cuda::count_lanes_below(keeping);
    if (keep && place < most) finalists[place].row = list.own[i].row;
    kept += __popc(keeping);
  }
  return kept;
}

template <class T>
__global__ void __launch_bounds__(kRankingWarps* kWarpSize)
    rank_by_warp(const WarpRanking<T> job, int first, int end) {
  using Warp = cuda::Team<kWarpSize>;
  Neighbor<T>* const finalists = shared_memory<Neighbor<T>>() + warp_index() * job.most_finalists;
  const int own = first + blockIdx.x * kRankingWarps + warp_index();
  if (own >= end) return;
  const std::int64_t query = job.first_query + own;

  const int count = choose_finalists(job.lists, own, finalists, job.most_finalists);
  if (count < job.search.k || count > job.most_finalists) {
    if (lane_index() > 0) return;
    return count == 0 ? job.search.write_no_match(query) : job.passed_on.add(own);
  }
  Warp::sync();
  measure_rows<Warp>(
      job.search, query, count, [&](int i) { return static_cast<int>(finalists[i].row); },
      [&](int i, Neighbor<T> neighbor) { finalists[i].key = neighbor.key; });
  Warp::sync();
  cuda::sort<Warp>(finalists, count);
  job.search.write_by_warp(query, finalists);
}

}  // namespace bench::search::gpu
