bench_library(formats OPTIMISED LINK bench_core fmt::fmt)
