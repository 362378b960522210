#include "frameworks/plugin/library.hpp"

#include <dlfcn.h>

#include "frameworks/plugin/adapter.hpp"
#include "harness/core/error.hpp"

namespace bench {

Implementation load_library(const std::filesystem::path& file) {
  // With RTLD_NOW a missing symbol is named here, rather than ending a timed call.
  void* const library = dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw UsageError(std::string("it cannot be loaded: ") + dlerror());

  const auto entry = reinterpret_cast<decltype(&bench_plugin)>(dlsym(library, "bench_plugin"));
  if (entry == nullptr) {
    throw UsageError(
        "it exports no bench_plugin function; define the one in <bench/plugin.h>, or use "
        "BENCH_PLUGIN from <bench/plugin.hpp>");
  }
  const BenchPlugin* const plugin = entry();
  if (plugin == nullptr) throw UsageError("its bench_plugin function returned null");
  return adapt(*plugin);
}

}  // namespace bench
