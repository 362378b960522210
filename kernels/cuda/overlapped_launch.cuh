// From Hopper on, a kernel's blocks can take their places while the one before it drains, which
// hides the gap of two or three microseconds between launches. Elsewhere these are plain launches.
#pragma once

#include "kernels/cuda/runtime.hpp"

namespace bench::cuda {

/// Takes effect once every block of this launch has started and called it.
inline __device__ void let_next_launch_start() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// Every thread of an overlapped kernel calls this before it touches global memory.
inline __device__ void wait_for_previous_launch() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

template <auto kKernel, class... Arguments>
void launch_overlapped(unsigned blocks, unsigned threads, cudaStream_t stream,
                       Arguments... arguments) {
  // The code decides, not the GPU: a new one may be running old PTX, which does not wait.
  static const bool kWaits = [] {
    cudaFuncAttributes compiled{};
    check(cudaFuncGetAttributes(&compiled, kKernel), "loading a kernel");
    return compiled.ptxVersion >= 90;
  }();
  cudaLaunchAttribute overlap{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t launch{blocks, threads, 0, stream, &overlap, kWaits ? 1U : 0U};
  check(cudaLaunchKernelEx(&launch, kKernel, arguments...), "launching a kernel");
}

}  // namespace bench::cuda
