#pragma once

#include "apps/bench/command.hpp"
#include "harness/config/catalog.hpp"

namespace bench {

/// The options that say how plug-ins are built and run.
struct ExtensionOptions {
  void declare(Options& options);

  /// Registers the peers, and gives the means to add plug-ins and users' workloads.
  Extensions activate() const;
};

}  // namespace bench
