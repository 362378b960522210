#pragma once

#include <string>

#include "harness/core/result.hpp"

namespace bench {

/// The document that `bench run --json` prints.
std::string run_json(const Run& run);

}  // namespace bench
