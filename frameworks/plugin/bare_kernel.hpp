// A `__global__` function as an implementation, with no launcher of the user's.
#pragma once

#include <filesystem>

#include "frameworks/plugin/launch.hpp"
#include "harness/core/declaration.hpp"
#include "harness/core/implementation.hpp"

namespace bench {

/// Throws UsageError for a name in `launch` that is no array, parameter or knob, and for an output
/// that is no argument.
void require_known_names(const KernelLaunch& launch, const WorkloadInfo& workload,
                         const Params& knobs);

/// Throws UsageError, naming the argument, unless each kernel in the fatbin can take the arguments
/// at some precision. Needs no GPU.
void require_matching_arguments(const KernelLaunch& launch, const WorkloadInfo& workload,
                                const std::filesystem::path& fatbin);

/// For a worker. A problem's parameters take the place of knobs of the same name.
Implementation bare_kernel(const KernelLaunch& launch, const std::filesystem::path& fatbin,
                           const Params& knobs);

}  // namespace bench
