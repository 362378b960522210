#pragma once

#include <filesystem>

#include "harness/doctor/finding.hpp"

namespace bench::doctor {

/// What makes CPU times vary, from the `proc` and `sys` under `root`. What they do not show is left
/// out.
Findings examine_cpu_noise(const std::filesystem::path& root = "/");

/// Variables that change how threads or libraries behave.
Findings examine_environment();

/// Other users of each GPU, and what is slowing its clock, from nvidia-smi.
Findings examine_gpu_noise();

}  // namespace bench::doctor
