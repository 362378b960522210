bench_library(gate LINK bench_analysis bench_config bench_load bench_measure fmt::fmt
              nlohmann_json::nlohmann_json)
