#pragma once

#include <functional>
#include <vector>

#include "harness/core/params.hpp"

namespace bench {

/// Moves from `failing` towards small sizes and towards `defaults`, one parameter at a time, for
/// as long as `fails` holds. The result is the last that failed.
Params shrink(const std::vector<ParamSpec>& specs, const Params& defaults, Params failing,
              const std::function<bool(const Params&)>& fails);

}  // namespace bench
