#include "apps/bench/extensions.hpp"

#include "frameworks/python/peers.hpp"
#include "harness/define/config_hooks.hpp"
#include "harness/define/definition.hpp"
#include "harness/define/python_hooks.hpp"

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
  const LoadPlugin load = [=](const std::string& source, const BuildOptions& flags) {
    return load_plugin(source, flags, toolchain, settings);
  };
  const auto add_workload = [load](const JsonNode& config) {
    add_config_workload(config, [&](const std::filesystem::path& source) {
      BuildOptions flags = read_flags(config);
      flags.knobs = {};  // The right answer does not depend on them.
      return only_kernel(load(source, flags), source);
    });
  };
  const std::string python = toolchain.interpreter();
  const auto add_script = [python](const std::filesystem::path& file) {
    return add_python_workload(file, python,
                               python_worker_command(python, python_reference_plugin()));
  };
  const auto find_scripts = [python](const std::filesystem::path& folder) {
    return find_python_workloads(folder, python);
  };
  return {.load_plugin = load,
          .add_workload = add_workload,
          .add_python_workload = add_script,
          .find_python_workloads = find_scripts,
          .workload_keys = definition_keys(),
          .words = toolchain.words(),
          .knobs = command_line.case_flags.knobs};
}

}  // namespace bench
