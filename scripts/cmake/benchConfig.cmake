# The CMake package for authors of plug-ins:
#
#   find_package(bench REQUIRED)
#   bench_add_plugin(mine mine.cpp)     # builds mine.so
#   add_test(NAME mine COMMAND bench::bench check --plugin $<TARGET_FILE:mine>)
#
# and for users of the search:
#
#   target_link_libraries(mine PRIVATE bench::search)

if(NOT TARGET bench::plugin)
  get_filename_component(bench_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
  add_library(bench::plugin INTERFACE IMPORTED)
  target_include_directories(bench::plugin INTERFACE "${bench_PREFIX}/include")
  add_library(bench::search SHARED IMPORTED)
  set_target_properties(bench::search PROPERTIES
    IMPORTED_LOCATION "${bench_PREFIX}/lib/bench/libbench_search.so"
    IMPORTED_SONAME libbench_search.so
    INTERFACE_INCLUDE_DIRECTORIES "${bench_PREFIX}/include"
    INTERFACE_COMPILE_FEATURES cxx_std_20)
  add_executable(bench::bench IMPORTED)
  set_target_properties(bench::bench PROPERTIES IMPORTED_LOCATION "${bench_PREFIX}/bin/bench")
endif()

function(bench_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE bench::plugin)
  target_compile_features(${name} PRIVATE cxx_std_17)
  # bench names a plug-in after its file.
  set_target_properties(${name} PROPERTIES PREFIX "")
endfunction()
