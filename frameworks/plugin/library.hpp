#pragma once

#include <filesystem>

#include "harness/core/implementation.hpp"

namespace bench {

/// Loads a built plug-in for the rest of this process's life. For workers alone: loading runs the
/// library's code, which may crash or change the floating-point mode. Throws UsageError.
Implementation load_library(const std::filesystem::path& file);

}  // namespace bench
