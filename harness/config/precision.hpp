// Which types a case runs in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/core/workload.hpp"

namespace bench {

/// One for each case: those asked for, else that of the widest float among the given arrays, else
/// the config's. A single empty one if the workload has no precision. Throws UsageError.
std::vector<std::optional<DType>> choose_precisions(const WorkloadInfo& workload,
                                                    const std::vector<DType>& asked,
                                                    const Arrays& given,
                                                    const std::vector<DType>& configured);

/// The built-in workloads take narrow floats as f32, and bools as u8. Throws UsageError, naming
/// `source`, for complex numbers.
Array for_built_in(const Array& array, const std::string& source);

}  // namespace bench
