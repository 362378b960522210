find_package(GTest REQUIRED)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *_test.cpp)
if(NOT BENCH_HAS_CUDA)
  list(FILTER unit_tests EXCLUDE REGEX "/cuda/?[^/]*_test\\.cpp$")
endif()
add_executable(bench-tests ${unit_tests} leak_suppressions.cpp)
target_compile_options(bench-tests PRIVATE -O0) # Quicker to build; the loops are in the source.
target_link_libraries(bench-tests PRIVATE bench_everything GTest::gmock GTest::gtest_main)
target_compile_definitions(bench-tests PRIVATE BENCH_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
bench_unify(bench-tests)
add_test(NAME unit COMMAND bench-tests)

add_executable(bench-faulty harness/measure/faulty_implementations.cpp)
target_link_libraries(bench-faulty PRIVATE bench_commands)
