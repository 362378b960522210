find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
bench_library(config LINK bench_core bench_data fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(bench_config SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
