#pragma once

#include <filesystem>
#include <functional>

#include "harness/config/json_node.hpp"
#include "harness/core/implementation.hpp"

namespace bench::own {

/// Throws UsageError, or Unavailable without the file's compiler or interpreter.
using PluginLoader = std::function<Implementation(const std::filesystem::path&)>;

/// Registers the workload that `config` defines. Throws UsageError.
void add_workload(const JsonNode& config, const PluginLoader& load);

}  // namespace bench::own
