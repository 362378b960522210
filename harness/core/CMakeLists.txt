find_package(spdlog REQUIRED)
bench_library(core)
target_link_libraries(bench_core PRIVATE spdlog::spdlog)
# So that a change to its neighbours does not compile spdlog's headers again.
set_source_files_properties(log.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
