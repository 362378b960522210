#pragma once

#include <span>
#include <string>

#include "harness/analysis/provenance.hpp"
#include "harness/core/result.hpp"
#include "reports/json_text.hpp"

// Two stored runs side by side. Each is one run, or the shards of one.

namespace bench {

std::string compare_terminal(std::span<const Run> a, std::span<const Run> b, bool colour);
std::string compare_markdown(std::span<const Run> a, std::span<const Run> b);
std::string compare_json(std::span<const Run> a, std::span<const Run> b);

/// {NAME: {"a": BEFORE, "b": AFTER}}.
Json json_of(const std::vector<Change>& changes);

}  // namespace bench
