bench_library(reports LINK bench_analysis bench_core bench_store fmt::fmt
              nlohmann_json::nlohmann_json)
