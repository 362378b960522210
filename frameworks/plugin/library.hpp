#pragma once

#include <filesystem>

#include "harness/core/implementation.hpp"

namespace bench {

/// Loads a built plug-in for the rest of this process's life. For workers alone: loading runs the
/// library's code, which may crash or change the floating-point mode. Throws UsageError.
/// If it has several kernels and `kernel` is empty, the build fact "kernels" lists them, one a
/// line.
Implementation load_library(const std::filesystem::path& file, const std::string& kernel);

}  // namespace bench
