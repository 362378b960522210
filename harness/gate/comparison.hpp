#pragma once

#include <optional>

#include "harness/analysis/gate_rule.hpp"
#include "harness/core/result.hpp"
#include "harness/measure/failure.hpp"
#include "harness/measure/prepared_case.hpp"

namespace bench {

/// Either side is null where it lacks the implementation.
struct Pairing {
  const Implementation* baseline = nullptr;
  const Implementation* candidate = nullptr;
  double tolerance = 1;
  /// Multiplies the candidate's times, for the self-test.
  double handicap = 1;
};

/// A comparison that says which case and implementation it is about, and nothing else yet.
Comparison blank_comparison(const Case& which, const Entrant& entrant);

/// Checks both sides and, if both are right, times them until the verdict is clear. Makes the
/// case's data in `prepared` when it first needs it. Throws Unavailable or Unsupported if neither
/// side can run.
void compare(const Case& which, std::optional<PreparedCase>& prepared, const Pairing& pairing,
             const GateRule& rule, Comparison& comparison);

/// The rule for a case, as one of `comparisons`.
GateRule rule_for(const Case& which, std::size_t comparisons);

}  // namespace bench
