#pragma once

#include "apps/bench/command.hpp"
#include "harness/config/catalog.hpp"
#include "harness/load/loader.hpp"

namespace bench {

/// The options that say how plug-ins are built and run.
void declare_toolchain(Options& options, Toolchain& toolchain);

/// Registers the peers, and gives the means to add plug-ins and users' workloads.
/// `command_line` says which GPU to compile for, and how long loading may take.
Extensions extensions_for(const Toolchain& toolchain, const Selection& command_line);

}  // namespace bench
