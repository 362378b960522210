#pragma once

#include <string>
#include <vector>

#include "harness/core/implementation.hpp"

namespace bench {

/// What `bench worker` prints when given no names: the implementations in the registry, for the
/// gate of any release to read.
std::string roster_text();

/// The implementations of another bench, each with the command that serves it. Throws UsageError.
std::vector<Implementation> read_roster(const std::string& executable);

}  // namespace bench
