# Plug-ins are compiled against these copies, so a machine that runs bench needs no DLPack package.
find_file(BENCH_DLPACK_HEADER dlpack/dlpack.h REQUIRED)
set(headers ${PROJECT_BINARY_DIR}/include/bench)
configure_file(${BENCH_DLPACK_HEADER} ${headers}/dlpack/dlpack.h COPYONLY)
foreach(header narrow.h plugin.h plugin.hpp types.hpp)
  configure_file(include/bench/${header} ${headers}/${header} COPYONLY)
endforeach()
install(DIRECTORY ${headers} DESTINATION include)

bench_library(plugin
  LINK bench_core bench_measure $<TARGET_NAME_IF_EXISTS:bench_cuda> ${CMAKE_DL_LIBS})
target_compile_definitions(bench_plugin PRIVATE BENCH_HAS_CUDA=$<BOOL:${BENCH_HAS_CUDA}>)
target_include_directories(bench_plugin SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
