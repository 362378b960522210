bench_library(cpu REGISTERS OPTIMISED LINK bench_core bench_kernels_cpu fmt::fmt)
target_link_libraries(bench_cpu PRIVATE bench_worker)
target_include_directories(bench_cpu SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
