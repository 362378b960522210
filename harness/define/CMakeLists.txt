bench_library(define OPTIMISED
  LINK bench_config bench_core bench_data bench_measure fmt::fmt nlohmann_json::nlohmann_json)
