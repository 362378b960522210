bench_library(reports LINK bench_analysis bench_core fmt::fmt nlohmann_json::nlohmann_json)
