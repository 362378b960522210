// The loop of `bench run`: each entrant of each case, checked and timed.
#pragma once

#include <functional>
#include <span>

#include "harness/core/case.hpp"
#include "harness/core/result.hpp"

namespace bench {

/// Hears of everything as soon as it is known, so that an interrupted run loses nothing finished.
struct RunListener {
  std::function<void(const Result&, const Entrant&)> on_result;
  /// With all the results of that case, if it has any.
  std::function<void(std::span<const Result>)> on_case;
  /// Peers that are not installed give no result. If a case is left with none, this tells of each,
  /// once in a run.
  std::function<void(const Result&)> on_absent_peer;
  /// Optional. With it, a user's workload that fails costs one result, and no more.
  std::function<void(const UsageError&)> on_refusal;
};

/// Throws UsageError at the first case whose data is refused.
void run_cases(std::span<const Case> cases, const RunListener& listener);

}  // namespace bench
