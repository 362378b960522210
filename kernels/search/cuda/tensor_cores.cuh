// The warp-wide matrix instructions, on f16 operands with f32 sums.
#pragma once

#include <cuda_fp16.h>

#include "kernels/search/cuda/error_bound.hpp"

// Older targets compile the kernels empty, and the host never launches them.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 750
#define BENCH_HAS_MMA 1
#else
#define BENCH_HAS_MMA 0
#endif

namespace bench::search::gpu {

/// Rounds two coordinates to f16, and adds their squares as rounded.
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

/// a * b + c for a 16 x 8 by 8 x 8 product. Lane 4g + t passes the t-th pair of coordinates of
/// points g (a.x) and g + 8 (a.y) on the left, and of point g on the right. It gets the products of
/// g (x, y) and g + 8 (z, w) on the left with 2t and 2t + 1 on the right.
__device__ inline float4 multiply_add(const uint2& a, unsigned b, const float4& c) {
  float4 d = c;
#if BENCH_HAS_MMA
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%7, %8, %9, %10};"
      : "=f"(d.x), "=f"(d.y), "=f"(d.z), "=f"(d.w)
      : "r"(a.x), "r"(a.y), "r"(b), "f"(c.x), "f"(c.y), "f"(c.z), "f"(c.w));
#endif
  return d;
}

/// Two of those at once: (a.x, a.y) by b.x, and (a.z, a.w) by b.y.
__device__ inline float4 multiply_add(const uint4& a, const uint2& b, const float4& c) {
#if __CUDA_ARCH__ >= 800
  float4 d;
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
      : "=f"(d.x), "=f"(d.y), "=f"(d.z), "=f"(d.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "f"(c.x), "f"(c.y), "f"(c.z),
        "f"(c.w));
  return d;
#else
  return multiply_add(uint2{a.z, a.w}, b.y, multiply_add(uint2{a.x, a.y}, b.x, c));
#endif
}

}  // namespace bench::search::gpu
