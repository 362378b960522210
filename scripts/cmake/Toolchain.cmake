# Language levels, build type, output folders and the optional CUDA compiler.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build folder has the shape of an installed one, so both find their files the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bench)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/bench;$ORIGIN")

set(BENCH_HAS_CUDA OFF)
if(BENCH_CUDA STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(BENCH_HAS_CUDA ON)
  endif()
elseif(BENCH_CUDA)
  set(BENCH_HAS_CUDA ON)
endif()

if(BENCH_HAS_CUDA)
  # `native` fails without a GPU. The PTX entries let older and newer cards compile at start.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES "75-virtual;80;90a;90-virtual" CACHE STRING
        "GPU architectures to compile for")
  endif()
  enable_language(CUDA)
  # `bench inspect` reads the PTX of each architecture out of the executable.
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "-real$" "")
  string(APPEND CMAKE_CUDA_FLAGS " --no-compress")
  if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION) # CMake before 3.25.2 does not know the flag
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  find_package(CUDAToolkit 12 REQUIRED)
endif()
message(STATUS "CUDA implementations: ${BENCH_HAS_CUDA}")
