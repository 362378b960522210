find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET GLOBAL libzip)
bench_library(formats OPTIMISED
  LINK bench_core fmt::fmt nlohmann_json::nlohmann_json PkgConfig::libzip ${CMAKE_DL_LIBS})
bench_share(arrow arrow)
file(GLOB table_sources CONFIGURE_DEPENDS table/*.cpp)
target_sources(bench_formats PRIVATE ${table_sources})
add_subdirectory(hdf5)
