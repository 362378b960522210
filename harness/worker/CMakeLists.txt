bench_library(worker LINK bench_core fmt::fmt nlohmann_json::nlohmann_json)
