#pragma once

// One query's k nearest so far, in shared memory that belongs to one warp. Candidates wait until
// there are a warp's worth, and are then merged in together, a lane for each.

#include <cstdint>

#include "kernels/cuda/warp.cuh"
#include "workloads/knn/cuda_vote.cuh"
#include "workloads/knn/exact/candidate.cuh"
#include "workloads/knn/workload.hpp"

namespace bench::knn::exact {

/// All 32 lanes call every member together.
template <class T>
class WarpQueue {
 public:
  /// The sorted candidates, those that wait, and their count.
  static constexpr std::int64_t slots(std::int64_t k) { return k + cuda::kWarpSize + 1; }

  /// The queue at `index` in an array of them.
  __device__ WarpQueue(Candidate<T>* queues, int index, int k)
      : sorted_(queues + index * static_cast<int>(slots(k))), k_(k) {}

  __device__ void clear() const {
    __syncwarp();
    for (int i = cuda::lane_index(); i < k_; i += cuda::kWarpSize) {
      sorted_[i] = Candidate<T>::none();
    }
    set_waiting_count(0);
  }

  /// Leaves out the candidates that wait, until `flush`.
  __device__ Candidate<T> operator[](int place) const { return sorted_[place]; }
  __device__ Candidate<T> worst() const { return sorted_[k_ - 1]; }

  /// Takes a candidate from each lane, and says whether any of them may be among the nearest.
  __device__ bool offer(Candidate<T> candidate) const {
    unsigned takers = __ballot_sync(cuda::kAllLanes, candidate < worst());
    if (takers == 0) return false;
    int count = waiting_count();
    if (count + __popc(takers) > cuda::kWarpSize) {
      flush();
      count = 0;
      takers = __ballot_sync(cuda::kAllLanes, candidate < worst());
    }
    if (takers >> cuda::lane_index() & 1) {
      waiting()[count + cuda::count_lanes_below(takers)] = candidate;
    }
    set_waiting_count(count + __popc(takers));
    return takers != 0;
  }

  __device__ void flush() const {
    const int count = waiting_count();
    const bool active = cuda::lane_index() < count;
    const Candidate<T> mine = active ? waiting()[cuda::lane_index()] : Candidate<T>::none();
    int place = sorted_before(mine);
#pragma unroll 4
    for (int i = 0; i < count; ++i) place += waiting()[i] < mine;
    if (!active) place = k_;

    open_gaps(place);
    if (place < k_) sorted_[place] = mine;
    set_waiting_count(0);
  }

 private:
  __device__ Candidate<T>* waiting() const { return sorted_ + k_; }
  __device__ int waiting_count() const { return waiting()[cuda::kWarpSize].row; }
  __device__ void set_waiting_count(int count) const {
    __syncwarp();
    if (cuda::lane_index() == 0) waiting()[cuda::kWarpSize].row = count;
    __syncwarp();
  }

  __device__ int sorted_before(Candidate<T> candidate) const {
    int before = 0;
    for (int step = 1 << (31 - __clz(k_)); step > 0; step /= 2) {
      if (before + step <= k_ && sorted_[before + step - 1] < candidate) before += step;
    }
    return before;
  }

  /// Moves the sorted candidates back, the last ones first, until every lane's `place` is free.
  __device__ void open_gaps(int place) const {
    for (int start = (k_ - 1) / cuda::kWarpSize * cuda::kWarpSize;; start -= cuda::kWarpSize) {
      const unsigned offset = place - start;
      const unsigned gaps = cuda::warp_or(offset < cuda::kWarpSize ? 1U << offset : 0);
      const int earlier_gaps = __popc(__ballot_sync(cuda::kAllLanes, place < start));
      const int target = start + cuda::lane_index();
      const int source = target - earlier_gaps - cuda::count_lanes_below(gaps);
      const Candidate<T> moved = sorted_[min(source, k_ - 1)];
      __syncwarp();
      if (target < k_) sorted_[target] = moved;
      if (earlier_gaps == 0) break;
    }
    __syncwarp();
  }

  Candidate<T>* sorted_;
  int k_;
};

/// A warp writes a query's outputs. `row_at(j)` is the j-th nearest training row.
template <class T, class RowAt>
__device__ void write_answer(const Data<T>& data, std::int64_t query, int k, RowAt row_at) {
  for (int j = cuda::lane_index(); j < k; j += cuda::kWarpSize) {
    data.neighbors[query * k + j] = row_at(j);
  }
  const std::int64_t winner = warp_vote(k, [&](int j) { return data.labels[row_at(j)]; });
  if (cuda::lane_index() == 0) data.predictions[query] = winner;
}

}  // namespace bench::knn::exact
