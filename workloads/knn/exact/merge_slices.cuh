#pragma once

// A warp merges the sorted lists that the slices made for one query. Each lane reads down a list of
// its own, and the warp stops where none has anything nearer left, so most lists are barely read.

#include <cstdint>

#include "kernels/cuda/warp.cuh"
#include "workloads/knn/exact/job.cuh"
#include "workloads/knn/exact/warp_queue.cuh"

namespace bench::knn::exact {

/// A candidate's `row` becomes its position in `lists`, which breaks ties as its true row would.
template <class T>
__device__ void merge_lists(const WarpQueue<T>& queue, const Candidate<T>* lists, int count,
                            int k) {
  constexpr int kLoadsAtOnce = 4;
  for (int first = 0; first < count; first += cuda::kWarpSize) {
    const int list = first + cuda::lane_index();
    bool wanted = true;
    for (int place = 0; place < k && wanted; place += kLoadsAtOnce) {
      Candidate<T> loaded[kLoadsAtOnce];
#pragma unroll
      for (int i = 0; i < kLoadsAtOnce; ++i) {
        const unsigned position = list * k + place + i;
        const bool exists = list < count && place + i < k;
        loaded[i] = {exists ? lists[position].key : kInfiniteKey<T>, position};
      }
#pragma unroll
      for (const Candidate<T>& candidate : loaded) wanted = wanted && queue.offer(candidate);
    }
  }
  queue.flush();
}

template <class T>
__global__ void __launch_bounds__(cuda::kWarpSize) merge_slices(const Job<T> job) {
  const std::int64_t size = job.batch.size();
  if (blockIdx.x >= size) return;
  const Plan plan = job.planner.plan(size);
  if (plan.slices == 1) return;
  const int k = job.sizes.k;
  const WarpQueue<T> queue(shared_memory<Candidate<T>>(), 0, k);

  for (std::int64_t index = blockIdx.x; index < size; index += gridDim.x) {
    const Candidate<T>* lists = job.partial + index * plan.slices * k;
    queue.clear();
    merge_lists(queue, lists, plan.slices, k);
    write_answer(job.data, job.batch.query(index), k, [&](int j) {
      const unsigned position = queue[j].row;
      return position / k * plan.slice_rows + lists[position].row;
    });
  }
}

}  // namespace bench::knn::exact
