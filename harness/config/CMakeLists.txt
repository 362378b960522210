bench_library(config LINK bench_core bench_data fmt::fmt nlohmann_json::nlohmann_json)
