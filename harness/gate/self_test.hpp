#pragma once

#include <cstdint>
#include <vector>

#include "harness/core/case.hpp"
#include "harness/core/result.hpp"

namespace bench {

/// How the verdicts fell for one slowdown, and what each cost.
struct SelfTestTally {
  int percent_slower = 0;
  std::vector<GateVerdict> verdicts;
  std::vector<double> costs_s;
};

/// Gates implementations against themselves, as they are and with the candidate's times raised by
/// 5% and 10%. The trials go round the cases.
std::vector<SelfTestTally> run_self_test(const std::vector<Case>& cases, std::int64_t trials);

}  // namespace bench
