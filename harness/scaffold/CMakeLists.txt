bench_library(scaffold LINK bench_config bench_core fmt::fmt)
bench_share(templates templates/own)
