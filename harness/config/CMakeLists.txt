bench_library(config LINK bench_core fmt::fmt nlohmann_json::nlohmann_json)
