#include "harness/load/loader.hpp"

#include <algorithm>
#include <cstdlib>

#include "frameworks/plugin/compiler.hpp"
#include "frameworks/python/peers.hpp"
#include "harness/config/plugins.hpp"
#include "harness/core/host.hpp"
#include "harness/core/progress.hpp"
#include "harness/core/registry.hpp"
#include "harness/core/text.hpp"
#include "harness/measure/worker.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPythonVariable = "BENCH_PYTHON";

/// All that is known of a plug-in before its worker has spoken.
Implementation prepare(const fs::path& file, const CompilerFlags& flags, const Toolchain& toolchain,
                       int device) {
  std::error_code unreachable;
  if (!fs::exists(file, unreachable)) throw UsageError("there is no such file");
  if (!fs::is_regular_file(file)) throw UsageError("it is not a file");
  if (!is_plugin_source(file)) throw UsageError("its name must end in .so, .c, .cpp, .cu or .py");

  Implementation plugin{
      .name = file.stem(), .summary = file.string(), .origin = Implementation::Origin::plugin};
  if (file.extension() == ".py") {
    plugin.worker_command = python_worker_command(toolchain.interpreter(), file);
    return plugin;
  }
  plugin.binary = fs::absolute(file);
  if (file.extension() != ".so") {
    const CompilerChoice choice = file.extension() == ".cu"
                                      ? CompilerChoice{toolchain.nvcc, flags.nvcc}
                                      : CompilerChoice{toolchain.compiler, flags.compiler};
    const CompiledPlugin compiled = compile_plugin(file, choice, device);
    plugin.binary = compiled.library;
    plugin.build = compiled.build;
  }
  plugin.worker_command = {own_executable(), "plugin-worker", plugin.binary};
  return plugin;
}

Implementation with_kernel(Implementation plugin, const std::string& kernel) {
  require_impl_name(kernel);
  plugin.name += ":" + kernel;
  plugin.summary += ":" + kernel;
  plugin.build.set(kKernelFact, kernel);
  plugin.worker_command.insert(plugin.worker_command.end(), {"--kernel", kernel});
  return plugin;
}

std::vector<Implementation> greet_kernels(Implementation plugin, const Settings& settings) {
  const Greeting greeting = greet(plugin.worker_command, settings);
  plugin.workload = greeting.workload;
  plugin.device = greeting.device;
  // A file of several kernels lists them when none is asked for. They share workload and device.
  const std::string* const listed = greeting.build.find("kernels");
  if (listed == nullptr) return {plugin};
  const std::vector<std::string> names = split(*listed, '\n');
  std::vector<Implementation> kernels;
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) throw UsageError("two kernels are named " + name);
    kernels.push_back(with_kernel(plugin, name));
  }
  return kernels;
}

}  // namespace

std::string Toolchain::interpreter() const {
  if (!python.empty()) return python;
  const char* const preferred = std::getenv(kPythonVariable);
  return preferred != nullptr && *preferred != '\0' ? preferred : "python3";
}

void Toolchain::activate() const {
  if (!python.empty()) setenv(kPythonVariable, python.c_str(), 1);
  for (Implementation& peer : shipped_peers(interpreter())) registry().add(std::move(peer));
}

std::vector<std::string> Toolchain::words() const {
  std::vector<std::string> words = flags.words();
  for (const auto& [option, program] :
       Named<std::string>{{"--python", python}, {"--compiler", compiler}, {"--nvcc", nvcc}}) {
    if (!program.empty()) words.insert(words.end(), {option, program});
  }
  return words;
}

std::vector<Implementation> load_plugin(const std::string& source, const CompilerFlags& flags,
                                        const Toolchain& toolchain, const Settings& settings) {
  const std::string subject = "plug-in " + source + ": ";
  const Progress progress("loading " + source);
  try {
    const auto [file, kernel] = PluginSource::parse(source);
    const Implementation plugin =
        prepare(file, flags + toolchain.flags, toolchain, settings.device);
    return greet_kernels(kernel ? with_kernel(plugin, *kernel) : plugin, settings);
  } catch (const UsageError& cause) {
    throw UsageError(subject + cause.what());
  } catch (const Failure& cause) {
    throw UsageError(subject + "its process " + cause.what());
  } catch (const Unavailable& cause) {
    throw Unavailable(subject + cause.what());
  }
}

}  // namespace bench
