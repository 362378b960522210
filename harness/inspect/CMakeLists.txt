bench_library(inspect LINK bench_core bench_measure fmt::fmt nlohmann_json::nlohmann_json)
# It reads megabytes of text.
set_source_files_properties(ptx.cpp PROPERTIES COMPILE_OPTIONS -O2)
