#pragma once

#include <optional>
#include <vector>

#include "harness/inspect/inspection.hpp"

namespace bench::inspect {

/// `precision` is the case's.
std::vector<Warning> warnings_about(const CompiledKernel& kernel, std::optional<DType> precision);

/// A launch is long if it passes `max_launch_ms`, or without one a tenth of what a display allows.
std::vector<Warning> warnings_about(const CallTrace& trace, std::optional<double> max_launch_ms);

}  // namespace bench::inspect
