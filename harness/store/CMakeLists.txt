include(Embed)
find_package(SQLite3 REQUIRED)
bench_library(store LINK bench_analysis bench_core fmt::fmt nlohmann_json::nlohmann_json SQLite::SQLite3)
bench_embed(bench_store schema.sql schema.sql)
