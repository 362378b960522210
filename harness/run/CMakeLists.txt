bench_library(run LINK bench_core bench_data bench_define bench_measure fmt::fmt)
