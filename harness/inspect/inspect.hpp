#pragma once

#include <optional>

#include "harness/core/case.hpp"
#include "harness/inspect/inspection.hpp"
#include "harness/measure/prepared_case.hpp"

namespace bench::inspect {

/// Reads an implementation's code and, given a GPU, watches one call. Either is enough for `ok`.
/// `prepared` keeps the case's data, which is made only if there is a GPU to use it.
Inspection examine(const Case& which, const Entrant& entrant,
                   std::optional<PreparedCase>& prepared);

}  // namespace bench::inspect
