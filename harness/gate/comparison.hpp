#pragma once

#include <optional>

#include "harness/analysis/gate_rule.hpp"
#include "harness/core/result.hpp"
#include "harness/measure/failure.hpp"
#include "harness/measure/prepared_case.hpp"

namespace bench {

/// When a baseline that does not work gives `added`. Otherwise it gives `inconclusive`, since it
/// would leave the gate open for good.
enum class Excuse {
  none,
  /// It is wrong or unsupported: the commit that corrects or extends a kernel must be able to pass.
  corrected,
  /// It may crash too, since it was written for another case or definition.
  other_question,
};

/// Either side is null where it lacks the implementation.
struct Pairing {
  const Implementation* baseline = nullptr;
  const Implementation* candidate = nullptr;
  double tolerance = 1;
  Excuse excuse = Excuse::none;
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

void add_remark(Comparison& comparison, const std::string& remark);

/// The rule for a case, as one of `comparisons`.
GateRule rule_for(const Case& which, std::size_t comparisons);

}  // namespace bench
