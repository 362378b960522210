find_package(hwy REQUIRED)
bench_library(cpu REGISTERS OPTIMISED LINK bench_core fmt::fmt hwy::hwy OpenMP::OpenMP_CXX)
target_link_libraries(bench_cpu PRIVATE bench_worker)
target_include_directories(bench_cpu SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
