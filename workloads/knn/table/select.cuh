// A block answers a query from its line of the table. A radix select narrows the rows down to
// little more than k, and counting puts those in order.
#pragma once

#include "workloads/knn/cuda_vote.cuh"
#include "workloads/knn/table/measure.cuh"
#include "workloads/knn/workload.hpp"

namespace bench::knn::table {

inline constexpr int kMaxK = 256;
/// Sorting this many rows beyond k is cheaper than another pass to be rid of them.
inline constexpr int kSpareRows = 24;
inline constexpr int kRowBits = 16;
inline constexpr int kDigitBits = 8;
inline constexpr int kDigits = 1 << kDigitBits;

/// A distance's bits and then its row's: no two are equal, and the lowest is the nearest.
template <class T>
using Entry = std::conditional_t<sizeof(T) == 4, std::uint64_t, __uint128_t>;

template <class T>
__device__ Entry<T> entry_of(const T* distances, int row) {
  return Entry<T>{exact::key_of(distances[row])} << kRowBits | static_cast<unsigned>(row);
}

/// The entries that share a digit, and how many have a lower one.
struct Bucket {
  int digit;
  int below;
  int size;
};

/// By one warp. Writes the bucket that holds the `wanted`-th entry, counting from 1.
__device__ inline void find_bucket(const int (&counts)[kDigits], int wanted, Bucket& found) {
  constexpr int kPerLane = kDigits / cuda::kWarpSize;
  const int first = cuda::lane_index() * kPerLane;
  int own = 0;
#pragma unroll
  for (int i = 0; i < kPerLane; ++i) own += counts[first + i];
  int through = own;
#pragma unroll
  for (int distance = 1; distance < cuda::kWarpSize; distance *= 2) {
    const int earlier = __shfl_up_sync(cuda::kAllLanes, through, distance);
    if (cuda::lane_index() >= distance) through += earlier;
  }
  int below = through - own;
#pragma unroll
  for (int i = 0; i < kPerLane; ++i) {
    const int size = counts[first + i];
    if (below < wanted && wanted <= below + size) found = {first + i, below, size};
    below += size;
  }
}

/// A value that from k to k + kSpareRows entries are under.
template <class T>
__device__ Entry<T> find_limit(const T* distances, int rows, int k) {
  __shared__ __align__(16) int counts[kDigits];
  __shared__ Bucket bucket;
  Entry<T> start = 0;
  int below = 0;
  // Ends at the last digit if not before, where a bucket holds one entry.
  for (int shift = 8 * sizeof(T) + kRowBits - kDigitBits;; shift -= kDigitBits) {
    for (int digit = threadIdx.x; digit < kDigits; digit += kThreads) counts[digit] = 0;
    __syncthreads();
#pragma unroll 8
    for (int row = threadIdx.x; row < rows; row += kThreads) {
      const Entry<T> digit = (entry_of(distances, row) ^ start) >> shift;
      if (digit < kDigits) atomicAdd(&counts[static_cast<int>(digit)], 1);
    }
    __syncthreads();
    if (cuda::warp_index() == 0) find_bucket(counts, k - below, bucket);
    __syncthreads();
    start += static_cast<Entry<T>>(bucket.digit) << shift;
    below += bucket.below;
    if (below + bucket.size <= k + kSpareRows) return start + (Entry<T>{1} << shift);
  }
}

/// `data`'s outputs start at the table's first query.
template <class T>
__global__ void __launch_bounds__(kThreads)
    select_nearest(const Table<T> table, const Data<T> data, int k) {
  __shared__ __align__(16) Entry<T> finalists[kMaxK + kSpareRows];
  __shared__ std::int64_t labels[kMaxK];
  __shared__ int finalist_count;
  if (threadIdx.x == 0) finalist_count = 0;
  cuda::wait_for_previous_launch();
  const std::int64_t query = blockIdx.x;
  const T* distances = table.distances + query * table.row_count;

  const Entry<T> limit = find_limit(distances, table.row_count, k);
#pragma unroll 8
  for (int row = threadIdx.x; row < table.row_count; row += kThreads) {
    const Entry<T> entry = entry_of(distances, row);
    if (entry < limit) finalists[atomicAdd(&finalist_count, 1)] = entry;
  }
  __syncthreads();

  const int count = finalist_count;
  for (int i = threadIdx.x; i < count; i += kThreads) {
    const Entry<T> own = finalists[i];
    const int row = static_cast<int>(own % (1 << kRowBits));
    const std::int64_t label = data.labels[row];
    int place = 0;
#pragma unroll 8
    for (int j = 0; j < count; ++j) place += finalists[j] < own;
    if (place < k) {
      data.neighbors[query * k + place] = row;
      labels[place] = label;
    }
  }
  __syncthreads();

  if (cuda::warp_index() != 0) return;
  const std::int64_t winner = warp_vote(k, [&](int i) { return labels[i]; });
  if (cuda::lane_index() == 0) data.predictions[query] = winner;
}

}  // namespace bench::knn::table
