#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/core/result.hpp"

namespace bench {

/// By its verdicts or, since it may have ended before the first, by its command.
bool is_gate(const Run& run);

/// Each as "I/N". Where `parts` are of several commands, every shard must be there as often.
std::vector<std::string> missing_shards(std::span<const Run> parts);

}  // namespace bench
