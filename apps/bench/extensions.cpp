#include "apps/bench/extensions.hpp"

#include <cstdlib>

#include "apps/bench/progress.hpp"
#include "frameworks/python/peers.hpp"
#include "harness/core/host.hpp"
#include "harness/core/registry.hpp"
#include "harness/define/definition.hpp"
#include "harness/define/workload.hpp"
#include "harness/measure/worker.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPythonVariable = "BENCH_PYTHON";

/// All that is known of a plug-in before its worker has spoken.
Implementation prepare(const ExtensionOptions& options, const fs::path& file, int device) {
  std::error_code unreachable;
  if (!fs::exists(file, unreachable)) throw UsageError("there is no such file");
  if (!fs::is_regular_file(file)) throw UsageError("it is not a file");

  Implementation plugin{
      .name = file.stem(), .summary = file.string(), .origin = Implementation::Origin::plugin};
  const fs::path kind = file.extension();
  if (kind == ".py") {
    plugin.worker_command = python_worker_command(options.interpreter(), file);
  } else if (kind == ".so") {
    plugin.worker_command = {own_executable(), "plugin-worker", fs::absolute(file)};
  } else if (kind == ".c" || kind == ".cpp" || kind == ".cu") {
    const CompiledPlugin compiled =
        compile_plugin(file, kind == ".cu" ? options.nvcc : options.compiler, device);
    plugin.worker_command = {own_executable(), "plugin-worker", compiled.library};
    plugin.build = compiled.build;
  } else {
    throw UsageError("its name must end in .so, .c, .cpp, .cu or .py");
  }
  return plugin;
}

std::vector<std::string> words_to_repeat(const ExtensionOptions& options) {
  std::vector<std::string> words;
  for (const auto& [name, value] : Named<std::string>{{"--python", options.python},
                                                      {"--compiler", options.compiler.program},
                                                      {"--compiler-flags", options.compiler.flags},
                                                      {"--nvcc", options.nvcc.program},
                                                      {"--nvcc-flags", options.nvcc.flags}}) {
    if (!value.empty()) words.insert(words.end(), {name, value});
  }
  return words;
}

}  // namespace

void ExtensionOptions::declare(Options& options) {
  options.text("--python", "PROGRAM", python,
               "Runs peers and .py plug-ins. Default: $BENCH_PYTHON, else python3");
  options.text("--compiler", "PROGRAM", compiler.program,
               "Compiles .c and .cpp plug-ins. Default: $CC or $CXX, else cc or c++");
  options.text("--compiler-flags", "FLAGS", compiler.flags, "Added to -O3 -march=native -fopenmp");
  options.text("--nvcc", "PROGRAM", nvcc.program,
               "Compiles .cu plug-ins. Default: $CUDACXX, else nvcc");
  options.text("--nvcc-flags", "FLAGS", nvcc.flags, "Added to -O3 and the GPU's architecture");
}

std::string ExtensionOptions::interpreter() const {
  if (!python.empty()) return python;
  const char* const preferred = std::getenv(kPythonVariable);
  return preferred != nullptr && *preferred != '\0' ? preferred : "python3";
}

Implementation ExtensionOptions::load_plugin(const fs::path& file,
                                             const Selection& command_line) const {
  const std::string subject = "plug-in " + file.string() + ": ";
  const Progress progress("loading " + file.string());
  Settings settings;
  settings.device = command_line.device.value_or(settings.device);
  settings.timeout_s = command_line.timeout_s.value_or(settings.timeout_s);
  try {
    Implementation plugin = prepare(*this, file, settings.device);
    const Greeting greeting = greet(plugin.worker_command, settings);
    plugin.workload = greeting.workload;
    plugin.device = greeting.device;
    return plugin;
  } catch (const UsageError& cause) {
    throw UsageError(subject + cause.what());
  } catch (const Failure& cause) {
    throw UsageError(subject + "its process " + cause.what());
  } catch (const Unavailable& cause) {
    throw Unavailable(subject + cause.what());
  }
}

Extensions ExtensionOptions::activate(const Selection& command_line) const {
  // The file readers that need Python use the same one.
  if (!python.empty()) setenv(kPythonVariable, python.c_str(), 1);
  for (Implementation& peer : shipped_peers(interpreter())) registry().add(std::move(peer));

  const auto load = [options = *this, command_line](const fs::path& file) {
    return options.load_plugin(file, command_line);
  };
  const auto add_plugin = [load](const fs::path& file) -> const Implementation& {
    const Implementation plugin = load(file);
    const char* way_out = ". A workload of your own needs its --config";
    try {
      registry().workload(plugin.workload);
      way_out = " by renaming its file";
      registry().add(plugin);
    } catch (const UsageError& cause) {
      throw UsageError("plug-in " + file.string() + ": " + cause.what() + way_out);
    }
    return registry().implementation(plugin.workload, plugin.name);
  };
  return {.add_plugin = add_plugin,
          .add_workload = [load](const JsonNode& config) { own::add_workload(config, load); },
          .workload_keys = own::definition_keys(),
          .words = words_to_repeat(*this)};
}

}  // namespace bench
