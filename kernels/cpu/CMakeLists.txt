bench_library(kernels_cpu OPTIMISED LINK hwy::hwy OpenMP::OpenMP_CXX)
