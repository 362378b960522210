bench_library(core)
