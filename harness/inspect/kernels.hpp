#pragma once

#include <optional>
#include <vector>

#include "harness/core/implementation.hpp"
#include "harness/inspect/inspection.hpp"

namespace bench::inspect {

/// Every kernel that was compiled into an implementation, for the architecture that a GPU of
/// `newest` would use. Throws Unsupported, with the way out, where there is no PTX to read.
std::vector<CompiledKernel> kernels_of(const Implementation& implementation, int newest);

/// For when no launches are known: drops each kernel of the other precision that has a namesake of
/// this one.
void keep_precision(std::vector<CompiledKernel>& kernels, DType precision);

void keep_launched(std::vector<CompiledKernel>& kernels, const CallTrace& trace);

}  // namespace bench::inspect
