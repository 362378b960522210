find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
bench_library(measure
  LINK bench_analysis bench_core bench_data bench_worker fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(bench_measure SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
separate_arguments(kernel_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} -O3")
list(REMOVE_DUPLICATES kernel_flags)
list(JOIN kernel_flags " " kernel_flags)
configure_file(build_facts.cpp.in build_facts.cpp @ONLY)
target_sources(bench_measure PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/build_facts.cpp)
set_source_files_properties(prepared_case.cpp PROPERTIES COMPILE_OPTIONS -O3) # It hashes whole arrays.
