#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/cuda/chunk.cuh"

namespace bench::knn::exact {

using cuda::Chunk;

/// The bits of a squared distance, which order as it does.
template <class T>
using Key = std::conditional_t<std::is_same_v<T, float>, std::uint32_t, std::uint64_t>;

__device__ inline Key<float> key_of(float distance) { return __float_as_uint(distance); }
__device__ inline Key<double> key_of(double distance) { return __double_as_longlong(distance); }
__device__ inline float distance_of(Key<float> key) { return __uint_as_float(key); }
__device__ inline double distance_of(Key<double> key) { return __longlong_as_double(key); }

/// Of an empty place in a queue. No real distance is infinite.
template <class T>
inline constexpr Key<T> kInfiniteKey = std::bit_cast<Key<T>>(std::numeric_limits<T>::infinity());

template <class T>
struct alignas(2 * sizeof(T)) Candidate {
  Key<T> key;
  std::uint32_t row;

  __device__ static Candidate none() { return {kInfiniteKey<T>, 0}; }

  __device__ bool operator<(const Candidate& other) const {
    if constexpr (std::is_same_v<T, float>) {
      return (std::uint64_t{key} << 32 | row) < (std::uint64_t{other.key} << 32 | other.row);
    } else {
      return key < other.key || (key == other.key && row < other.row);
    }
  }
};

template <class T>
__device__ T add_squared_differences(T sum, const Chunk<T>& a, const Chunk<T>& b) {
#pragma unroll
  for (int i = 0; i < Chunk<T>::kSize; ++i) {
    const T difference = a.values[i] - b.values[i];
    sum = fma(difference, difference, sum);
  }
  return sum;
}

/// The block's dynamic shared memory.
template <class Layout>
__device__ Layout* shared_memory() {
  extern __shared__ uint4 dynamic_shared[];
  return reinterpret_cast<Layout*>(dynamic_shared);
}

}  // namespace bench::knn::exact
