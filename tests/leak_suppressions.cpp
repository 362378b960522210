/// LLVM's OpenMP runtime never frees some records of its own when a team changes size.
extern "C" const char* __lsan_default_suppressions() { return "leak:libomp.so"; }
