find_package(hwy REQUIRED)
bench_library(cpu REGISTERS OPTIMISED LINK bench_core fmt::fmt hwy::hwy OpenMP::OpenMP_CXX)
