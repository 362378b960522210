// Parameters that a built-in workload gained after a release. At its neutral value, such a
// parameter leaves a case what it was, so stored and exported names do without it.
#pragma once

#include <string>
#include <string_view>

#include "harness/core/params.hpp"

namespace bench {

/// Registers them, with their neutral values.
struct AddedParams {
  AddedParams(const std::string& workload, const Params& neutral);
};

bool is_added_param(std::string_view workload, std::string_view name);

/// Each undoes the other.
Params without_neutral_params(std::string_view workload, Params params);
Params with_neutral_params(std::string_view workload, Params params);

}  // namespace bench
