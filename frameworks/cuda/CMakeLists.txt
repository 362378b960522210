if(BENCH_HAS_CUDA)
  bench_library(cuda REGISTERS OPTIMISED LINK bench_core fmt::fmt CUDA::cudart_static)
endif()
