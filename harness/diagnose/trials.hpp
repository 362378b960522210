// The cases that `bench check` derives from one that the user selected.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/core/case.hpp"

namespace bench {

struct TrialPlan {
  /// Whether the selected case is one of the trials.
  bool selected = false;
  bool awkward = true;
  bool both_precisions = true;
  std::int64_t random = 0;
  std::uint64_t seed = 0;
};

/// `base` at other parameters, planned. Empty if the workload refuses them.
std::optional<Case> case_with(const Case& base, const Params& params,
                              std::optional<DType> precision);

/// Without repeats. Every parameter that the user chose keeps its value.
std::vector<Case> trials_of(const Case& base, const Implementation& implementation,
                            const TrialPlan& plan);

}  // namespace bench
