cmake_minimum_required(VERSION 3.22)
project(bench VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Checks, times and compares CPU and GPU kernels")

set(BENCH_CUDA AUTO CACHE STRING "Build the CUDA implementations: ON, OFF, or AUTO if nvcc is found")
option(BENCH_TESTS "Build the tests" OFF)
option(BENCH_FUZZ "Build the fuzzers; see the preset of that name" OFF)
option(BENCH_UNITY "Compile each folder without kernels as one file: a quicker first build" ON)
option(BENCH_WERROR "Treat warnings in the source as errors" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/scripts/cmake)
include(Toolchain)
include(Targets)

find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12) # There, fmt/core.h offers fmt::format only on request.
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_subdirectory(kernels)
add_subdirectory(harness)
add_subdirectory(frameworks)
add_subdirectory(workloads)
add_subdirectory(reports)
add_subdirectory(apps/bench)
bench_share(configs configs)
include(Package)

if(BENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BENCH_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
