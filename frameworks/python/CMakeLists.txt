bench_library(python LINK bench_core)
bench_share(package python)

# What the user's interpreter loads to become a worker. It needs nothing of Python's to build.
add_library(bench_python_worker SHARED worker/exports.cpp)
target_link_libraries(bench_python_worker PRIVATE
  bench_cpu bench_plugin bench_warnings bench_worker nlohmann_json::nlohmann_json
  $<TARGET_NAME_IF_EXISTS:bench_cuda>)
# Libraries that Python loads later keep their own CUDA runtime and C++ symbols, and we keep ours.
target_link_options(bench_python_worker PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)
install(TARGETS bench_python_worker LIBRARY DESTINATION lib/bench)
add_dependencies(bench_python bench_python_worker)
