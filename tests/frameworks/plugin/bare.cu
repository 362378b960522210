// Bare kernels for the elementwise workload.
#include <cuda_fp16.h>

#ifndef FAULT
#define FAULT 0
#endif

namespace eigen {

template <class Real>
__global__ void smaller(const Real* __restrict__ xx, const Real* yy, const Real* xy, Real* out,
                        long count, float half) {
  extern __shared__ __align__(8) char staged[];
  const long i = blockIdx.x * static_cast<long>(blockDim.x) + threadIdx.x;
  if (FAULT == 1) __trap();
  while (FAULT == 2) __nanosleep(1000);
  if (i >= count) return;
  Real* const mine = reinterpret_cast<Real*>(staged) + threadIdx.x;
  *mine = hypot(xx[i] - yy[i], 2 * xy[i]);
  out[i] = half * (xx[i] + yy[i] - *mine) + (FAULT == 3);
}

}  // namespace eigen

struct Options {
  int count;
};

extern "C" __global__ void vectors(const float4* xx, const __half2* yy, const void* xy,
                                   float (*out)[4], unsigned char count, bool half) {}
__global__ void integers(const int* xx, float* yy, float* xy, float* out, int count, float half) {}
__global__ void by_struct(float* xx, float* yy, float* xy, float* out, Options count, float half) {}
__device__ void helper() {}
