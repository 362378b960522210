// Small device helpers that the kernels of the filter share.
#pragma once

#include <cuda_fp16.h>

#include <cstdint>
#include <limits>

#include "kernels/cuda/warp.cuh"
#include "workloads/search/error_bound.hpp"

// Older targets compile the kernels empty, and the host never launches them.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define BENCH_HAS_MMA 1
#define BENCH_GRID_CONSTANT __grid_constant__
#else
#define BENCH_HAS_MMA 0
#define BENCH_GRID_CONSTANT
#endif

namespace bench::search {

using cuda::kAllLanes;
using cuda::kWarpSize;
using cuda::lane_index;
using cuda::warp_index;

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// What one 16-byte load brings.
template <class T>
struct alignas(16) Vector {
  static constexpr int kSize = 16 / sizeof(T);
  T at[kSize];
};

/// A row-major matrix in device memory.
template <class T>
struct Points {
  const T* values;
  int dim;

  __device__ const T* row(std::int64_t index) const { return values + index * dim; }

  __device__ bool aligned() const {
    return dim % Vector<T>::kSize == 0 && reinterpret_cast<std::uintptr_t>(values) % 16 == 0;
  }

  /// The coordinates of `row` from `first` on, and zeros past its end.
  template <bool kAligned>
  __device__ Vector<T> load(const T* row, int first) const {
    Vector<T> part{};
    if constexpr (kAligned) {
      if (first < dim) {
        const uint4 bits = __ldg(reinterpret_cast<const uint4*>(row + first));
        memcpy(&part, &bits, sizeof part);
      }
    } else {
#pragma unroll
      for (int i = 0; i < Vector<T>::kSize; ++i) {
        if (first + i < dim) part.at[i] = __ldg(row + first + i);
      }
    }
    return part;
  }
};

/// Rounds two centred and scaled coordinates to f16, and adds their squares as rounded.
__device__ inline unsigned round_pair(float first, float second, float& squares) {
  constexpr float kLargest = kF16.largest;
  const __half2 nearest = __floats2half2_rn(fminf(fmaxf(first, -kLargest), kLargest),
                                            fminf(fmaxf(second, -kLargest), kLargest));
  const float2 rounded = __half22float2(nearest);
  squares = fmaf(rounded.x, rounded.x, fmaf(rounded.y, rounded.y, squares));
  const __half2_raw halves = nearest;
  unsigned bits;
  memcpy(&bits, &halves, sizeof bits);
  return bits;
}

/// Tells the compiler that a warp agrees on a value, so that it is kept in a uniform register and
/// not worked out again at each use.
__device__ inline unsigned uniform(unsigned value) { return __shfl_sync(kAllLanes, value, 0); }

/// Sums over each aligned group of `kLanes` lanes.
template <int kLanes, class T>
__device__ T group_sum(T value) {
#pragma unroll
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kAllLanes, value, distance);
  }
  return value;
}

/// Unsigned numbers in the order of the scores. 0 is below them all.
__device__ inline unsigned key_of(float score) {
  const unsigned bits = __float_as_uint(score);
  return bits >> 31 ? ~bits : bits | 0x80000000;
}

__device__ inline float score_of(unsigned key) {
  return __uint_as_float(key >> 31 ? key & 0x7FFFFFFF : ~key);
}

/// The keys `key_at(0)` to `key_at(count - 1)`, spread over a warp. Most lists are short, so the
/// first few keys of each lane stay in registers.
template <class KeyAt>
class WarpKeys {
 public:
  __device__ WarpKeys(int count, KeyAt key_at) : count_(count), key_at_(key_at) {
#pragma unroll
    for (int i = 0; i < kHeld; ++i) {
      const int index = i * kWarpSize + lane_index();
      held_[i] = index < count ? key_at(index) : 0;
    }
  }

  /// `least` must be positive.
  __device__ int count_reaching(unsigned least) const {
    int reaching = 0;
    for_each([&](unsigned key) { reaching += key >= least; });
#if BENCH_HAS_MMA
    return __reduce_add_sync(kAllLanes, reaching);
#else
    return cuda::warp_sum(reaching);
#endif
  }

  /// 0 if there are fewer than k.
  __device__ unsigned kth_largest(int k) const {
    unsigned kth = 0;
    if (k == 1) {
      for_each([&](unsigned key) { kth = max(kth, key); });
      return cuda::warp_max(kth);
    }
    for (unsigned bit = 0x80000000; bit != 0; bit >>= 1) {
      const int reaching = count_reaching(kth | bit);
      if (reaching >= k) kth |= bit;
      if (reaching == k) return smallest_reaching(kth);
    }
    return kth;
  }

 private:
  static constexpr int kHeld = 2;

  template <class Visit>
  __device__ void for_each(Visit visit) const {
    for (const unsigned key : held_) visit(key);
    if (count_ <= kHeld * kWarpSize) return;
    for (int i = kHeld * kWarpSize + lane_index(); i < count_; i += kWarpSize) visit(key_at_(i));
  }

  __device__ unsigned smallest_reaching(unsigned least) const {
    unsigned smallest = ~0U;
    for_each([&](unsigned key) { smallest = key >= least ? min(smallest, key) : smallest; });
    return cuda::warp_min(smallest);
  }

  int count_;
  KeyAt key_at_;
  unsigned held_[kHeld];
};

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Copies 16 bytes from device memory to shared memory, in the background.
__device__ inline void copy_async(void* to, const void* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from)
               : "memory");
}

/// a * b + c for a 16 x 16 by 16 x 8 product. Lane 4g + t holds rows g (x, y) and g + 8 (z, w) of
/// columns 2t and 2t + 1.
__device__ inline float4 multiply_add(const uint4& a, const uint2& b, const float4& c) {
  float4 d;
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
      : "=f"(d.x), "=f"(d.y), "=f"(d.z), "=f"(d.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "f"(c.x), "f"(c.y), "f"(c.z),
        "f"(c.w));
  return d;
}

}  // namespace bench::search
