#pragma once

// One query's k nearest so far, in shared memory that belongs to one warp. Candidates wait until
// there are a warp's worth, and are then merged in together, a lane for each.

#include <cstdint>

#include "kernels/cuda/warp.cuh"
#include "kernels/search/cuda/neighbor.cuh"

namespace bench::search::gpu::brute {

/// All 32 lanes call every member together.
template <class T>
class WarpQueue {
 public:
  /// The sorted candidates, those that wait, and their count.
  static constexpr std::int64_t slots(std::int64_t k) { return k + cuda::kWarpSize + 1; }

  /// The queue at `index` in an array of them.
  __device__ WarpQueue(Neighbor<T>* queues, int index, int k)
      : sorted_(queues + index * static_cast<int>(slots(k))), k_(k) {}

  __device__ void clear() const {
    __syncwarp();
    for (int i = cuda::lane_index(); i < k_; i += cuda::kWarpSize) {
      sorted_[i] = Neighbor<T>::none();
    }
    set_waiting_count(0);
  }

  /// Leaves out the candidates that wait, until `flush`.
  __device__ const Neighbor<T>* sorted() const { return sorted_; }
  __device__ Neighbor<T> worst() const { return sorted_[k_ - 1]; }

  /// Takes a candidate from each lane, and says whether any of them may be among the nearest.
  __device__ bool offer(Neighbor<T> candidate) const {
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
    const Neighbor<T> mine = active ? waiting()[cuda::lane_index()] : Neighbor<T>::none();
    int place = sorted_before(mine);
#pragma unroll 4
    for (int i = 0; i < count; ++i) place += waiting()[i] < mine;
    if (!active) place = k_;

    open_gaps(place);
    if (place < k_) sorted_[place] = mine;
    set_waiting_count(0);
  }

 private:
  __device__ Neighbor<T>* waiting() const { return sorted_ + k_; }
  __device__ int waiting_count() const { return waiting()[cuda::kWarpSize].row; }
  __device__ void set_waiting_count(int count) const {
    __syncwarp();
    if (cuda::lane_index() == 0) waiting()[cuda::kWarpSize].row = count;
    __syncwarp();
  }

  __device__ int sorted_before(Neighbor<T> candidate) const {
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
      const Neighbor<T> moved = sorted_[min(source, k_ - 1)];
      __syncwarp();
      if (target < k_) sorted_[target] = moved;
      if (earlier_gaps == 0) break;
    }
    __syncwarp();
  }

  Neighbor<T>* sorted_;
  int k_;
};

}  // namespace bench::search::gpu::brute
