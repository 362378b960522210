# How a folder becomes a target.

add_library(bench_options INTERFACE)
target_include_directories(bench_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(bench_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo>")

add_library(bench_warnings INTERFACE)
target_compile_options(bench_warnings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall>")
if(BENCH_WERROR)
  target_compile_options(bench_warnings INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>
    # Clang 19 objects to the inside of libstdc++ 12's stable_sort.
    $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-error=deprecated-declarations>)
endif()

# For code that is not timed and walks no arrays. It compiles in a third of the time of -O3.
set(BENCH_UNTIMED_FLAGS $<$<CONFIG:Release>:-O1>)

# Most of a small file's time goes on the headers that it shares with its neighbours.
function(bench_unify target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BENCH_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# bench_library(NAME [REGISTERS] [OPTIMISED] [SUBFOLDERS] [LINK library...])
# Builds the sources of the current folder as bench_NAME.
#   REGISTERS  its files register themselves, so a program that names it gets all of them
#   OPTIMISED  -O3 in every build type, because it is timed or walks whole arrays
#   SUBFOLDERS takes the sources of the folders below too
function(bench_library name)
  cmake_parse_arguments(arg "REGISTERS;OPTIMISED;SUBFOLDERS" "" "LINK" ${ARGN})
  set(patterns *.cpp)
  if(BENCH_HAS_CUDA)
    list(APPEND patterns *.cu)
  endif()
  if(arg_SUBFOLDERS)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    list(FILTER sources EXCLUDE REGEX "/templates/[^/]+$") # Those are for `bench new`.
  else()
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  endif()
  if(NOT sources)
    add_library(bench_${name} INTERFACE)
    target_link_libraries(bench_${name} INTERFACE bench_options ${arg_LINK})
    return()
  endif()
  add_library(bench_${name} STATIC ${sources})
  target_link_libraries(bench_${name} PUBLIC bench_options ${arg_LINK} PRIVATE bench_warnings)
  if(arg_OPTIMISED)
    target_compile_options(bench_${name} PRIVATE -O3)
  else()
    target_compile_options(bench_${name} PRIVATE ${BENCH_UNTIMED_FLAGS})
  endif()
  if(arg_REGISTERS)
    # Nothing refers to such a file, so the linker would drop it from the archive.
    target_link_libraries(bench_${name} INTERFACE
      $<$<IN_LIST:$<TARGET_PROPERTY:TYPE>,EXECUTABLE$<SEMICOLON>SHARED_LIBRARY>:$<TARGET_OBJECTS:bench_${name}>>)
  else()
    bench_unify(bench_${name})
  endif()
endfunction()

# bench_share(FOLDER DESTINATION)
# Makes a source folder available as share/bench/DESTINATION, built or installed.
function(bench_share folder destination)
  set(link ${PROJECT_BINARY_DIR}/share/bench/${destination})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${link} SYMBOLIC)
  install(DIRECTORY ${folder}/ DESTINATION share/bench/${destination} PATTERN __pycache__ EXCLUDE)
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
function(bench_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
