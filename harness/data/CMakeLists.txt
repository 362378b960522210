add_subdirectory(formats)
bench_library(data OPTIMISED LINK bench_core bench_formats fmt::fmt OpenMP::OpenMP_CXX)
