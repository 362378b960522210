#pragma once

#include <filesystem>
#include <string>

#include "apps/bench/command.hpp"
#include "frameworks/plugin/compiler.hpp"
#include "harness/config/catalog.hpp"

namespace bench {

/// The options that say how plug-ins are built and run.
struct ExtensionOptions {
  std::string python;
  CompilerChoice compiler;
  CompilerChoice nvcc;

  void declare(Options& options);

  /// Registers the peers, and gives the means to add plug-ins and users' workloads.
  /// `command_line` says which GPU to compile for, and how long loading may take.
  Extensions activate(const Selection& command_line) const;

  /// Compiles a plug-in if need be and asks it what it is, without registering it. Throws
  /// UsageError, or Unavailable without its compiler or interpreter.
  Implementation load_plugin(const std::filesystem::path& file,
                             const Selection& command_line) const;

  /// `--python`, else $BENCH_PYTHON, else python3.
  std::string interpreter() const;
};

}  // namespace bench
