bench_library(measure LINK bench_analysis bench_core bench_data fmt::fmt nlohmann_json::nlohmann_json)
