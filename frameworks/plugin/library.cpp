#include "frameworks/plugin/library.hpp"

#include <dlfcn.h>

#include "frameworks/plugin/adapter.hpp"
#include "harness/core/error.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

Implementation choose_kernel(const BenchKernel* list, const std::string& wanted) {
  Named<Implementation> kernels;
  std::vector<std::string> names;
  for (; list != nullptr && list->name != nullptr; ++list) {
    const Implementation& added = kernels.set(names.emplace_back(list->name), adapt(list->plugin));
    const Implementation& first = kernels.begin()->second;
    if (added.workload != first.workload || added.device != first.device) {
      throw UsageError("its kernels must all have one workload and one device");
    }
  }
  if (kernels.empty()) throw UsageError("its bench_kernels function lists none");
  if (kernels.contains(wanted)) return kernels.at(wanted);
  if (!wanted.empty()) throw unknown_name("kernel", wanted, names);
  Implementation first = kernels.begin()->second;
  first.build.set("kernels", join(names, "\n"));
  return first;
}

}  // namespace

Implementation load_library(const std::filesystem::path& file, const std::string& kernel) {
  // With RTLD_NOW a missing symbol is named here, rather than ending a timed call.
  void* const library = dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw UsageError(std::string("it cannot be loaded: ") + dlerror());

  const auto entry = reinterpret_cast<decltype(&bench_plugin)>(dlsym(library, "bench_plugin"));
  const auto list = reinterpret_cast<decltype(&bench_kernels)>(dlsym(library, "bench_kernels"));
  if (list != nullptr && (entry == nullptr || !kernel.empty()))
    return choose_kernel(list(), kernel);
  if (entry == nullptr) {
    throw UsageError(
        "it exports no bench_plugin function; define the one in <bench/plugin.h>, or use "
        "BENCH_PLUGIN from <bench/plugin.hpp>");
  }
  if (!kernel.empty()) {
    throw UsageError("it has no named kernels; drop :" + kernel + ", or use BENCH_KERNELS");
  }
  const BenchPlugin* const plugin = entry();
  if (plugin == nullptr) throw UsageError("its bench_plugin function returned null");
  return adapt(*plugin);
}

}  // namespace bench
