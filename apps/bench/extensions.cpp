#include "apps/bench/extensions.hpp"

#include "harness/define/definition.hpp"
#include "harness/define/workload.hpp"

namespace bench {

void declare_toolchain(Options& options, Toolchain& toolchain) {
  const auto declare_flags = [&](const char* name, std::string& flags, const char* help) {
    options.add({name, "FLAGS", help,
                 [&](const std::string& more) { flags += (flags.empty() ? "" : " ") + more; },
                 true});
  };
  options.text("--python", "PROGRAM", toolchain.python,
               "Runs peers and .py plug-ins. Default: $BENCH_PYTHON, else python3");
  options.text("--compiler", "PROGRAM", toolchain.compiler,
               "Compiles .c and .cpp plug-ins. Default: $CC or $CXX, else cc or c++");
  declare_flags("--compiler-flags", toolchain.flags.compiler,
                "Added to -O3 -march=native -fopenmp");
  options.text("--nvcc", "PROGRAM", toolchain.nvcc,
               "Compiles .cu plug-ins. Default: $CUDACXX, else nvcc");
  declare_flags("--nvcc-flags", toolchain.flags.nvcc, "Added to -O3 and the GPU's architecture");
}

Extensions extensions_for(const Toolchain& toolchain, const Selection& command_line) {
  toolchain.activate();
  Settings settings;
  settings.device = command_line.device.value_or(settings.device);
  settings.timeout_s = command_line.timeout_s.value_or(settings.timeout_s);
  const LoadPlugin load = [=](const std::string& source, const CompilerFlags& flags) {
    return load_plugin(source, flags, toolchain, settings);
  };
  const auto add_workload = [load](const JsonNode& config) {
    own::add_workload(config, [&](const std::filesystem::path& source) {
      return only_kernel(load(source, read_flags(config)), source);
    });
  };
  return {.load_plugin = load,
          .add_workload = add_workload,
          .workload_keys = own::definition_keys(),
          .words = toolchain.words()};
}

}  // namespace bench
