bench_library(diagnose LINK bench_core bench_measure fmt::fmt)
set_source_files_properties(difference.cpp PROPERTIES COMPILE_OPTIONS -O2) # It walks whole arrays.
