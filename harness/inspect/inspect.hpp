#pragma once

#include <functional>

#include "harness/core/case.hpp"
#include "harness/inspect/inspection.hpp"
#include "harness/measure/prepared_case.hpp"

namespace bench::inspect {

/// Reads an implementation's code and, given a GPU, watches one call. Either is enough for `ok`.
/// `prepare` makes the case's data, and is called only if there is a GPU to use it.
Inspection examine(const Case& which, const Entrant& entrant,
                   const std::function<const PreparedCase&()>& prepare);

}  // namespace bench::inspect
