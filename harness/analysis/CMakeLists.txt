bench_library(analysis LINK bench_core)
