#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frameworks/plugin/launch.hpp"
#include "harness/config/json_node.hpp"

namespace bench {

/// "kernel", "arguments", "grid", "block" and "shared".
std::vector<std::string> launch_keys();

/// Those members of an entry under "implementations". Null if it has none.
std::shared_ptr<const KernelLaunch> read_launch(const JsonNode& entry, const std::string& workload);

}  // namespace bench
