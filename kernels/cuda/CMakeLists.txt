if(BENCH_HAS_CUDA)
  bench_library(kernels_cuda OPTIMISED LINK CUDA::cudart_static)
endif()
