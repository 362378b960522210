bench_library(data OPTIMISED LINK bench_core fmt::fmt OpenMP::OpenMP_CXX)
