#pragma once

#include "harness/config/json_node.hpp"

namespace bench {

/// Tells one version of a user's workload from another, wherever its files lie: "definition", a
/// hash of its arrays and of what gives the right answer, and "allowed error". `config` is what
/// defines it; presets, flags and implementations are no part of that.
Facts definition_facts(const JsonNode& config);

}  // namespace bench
