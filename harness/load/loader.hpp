// From a plug-in's file to implementations that workers can serve.
#pragma once

#include <string>
#include <vector>

#include "harness/config/plugins.hpp"
#include "harness/core/case.hpp"

namespace bench {

/// What the command line says of how plug-ins are built and run.
struct Toolchain {
  /// Each is empty for the default. The compilers are lists of words; see CompilerChoice.
  std::string python;
  std::string compiler;
  std::string nvcc;
  /// These follow the flags of any config, and so override them.
  BuildOptions flags;

  /// `python`, else $BENCH_PYTHON, else python3.
  std::string interpreter() const;
  /// Registers the peers, and gives `python` to the file readers that need one.
  void activate() const;
  /// The options that choose the same again.
  std::vector<std::string> words() const;
};

/// Compiles FILE or FILE:KERNEL if need be, and asks it what it is, without registering anything.
/// That gives one implementation for each kernel, as the first variant that compiles. `settings`
/// say which GPU to compile for, and how long loading may take. Throws UsageError, or Unavailable
/// without its compiler or interpreter.
std::vector<Implementation> load_plugin(const std::string& source, const BuildOptions& flags,
                                        const Toolchain& toolchain, const Settings& settings);

/// Builds another variant, without running any of it. Several threads may call this at once.
/// Throws UsageError if it does not compile, or Unavailable.
Implementation build_variant(const Plugins::Tunable& tunable, const Params& knobs,
                             const Toolchain& toolchain, const Settings& settings);

}  // namespace bench
