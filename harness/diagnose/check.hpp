#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/result.hpp"
#include "harness/diagnose/trials.hpp"

namespace bench {

/// A case that shows something, in a form that the user can run.
struct Example {
  std::optional<DType> precision;
  Params params;
  /// Empty if nothing less than the whole check shows it.
  std::string command;
};

/// What `bench check` found of one implementation.
struct CheckResult {
  std::string workload;
  std::string impl;
  /// `ok` if some cases passed and none failed. Checking stops at the first failure.
  Status status = Status::ok;
  std::string message;
  std::vector<std::string> warnings;
  std::int64_t cases = 0;
  std::int64_t passed = 0;
  std::int64_t unsupported = 0;
  /// The failure, after shrinking.
  std::optional<Example> failure;
  /// The first case whose outputs were right but changed on the same inputs.
  std::optional<Example> unsteady;
};

/// `show` is told what is going on. Throws UsageError if the selected case's data is refused.
CheckResult check(const Case& base, const Entrant& entrant, const TrialPlan& plan, bool sanitize,
                  const std::function<void(const std::string&)>& show);

}  // namespace bench
