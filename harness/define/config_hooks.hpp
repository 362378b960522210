// A workload that a JSON config defines: drawn inputs or files, and a plug-in as its reference.
#pragma once

#include <filesystem>
#include <functional>

#include "harness/config/json_node.hpp"
#include "harness/core/implementation.hpp"

namespace bench {

/// Throws UsageError, or Unavailable without the file's compiler or interpreter.
using PluginLoader = std::function<Implementation(const std::filesystem::path&)>;

/// Registers the workload that `config` defines. Throws UsageError.
void add_config_workload(const JsonNode& config, const PluginLoader& load);

}  // namespace bench
