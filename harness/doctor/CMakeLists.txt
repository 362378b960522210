bench_library(doctor LINK bench_core bench_measure fmt::fmt)
