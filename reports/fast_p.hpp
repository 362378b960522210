// KernelBench's score for solutions to many problems.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "harness/core/result.hpp"
#include "reports/table.hpp"

namespace bench {

inline constexpr std::array kFastPs{0.0, 1.0, 2.0};

struct FastP {
  std::string impl;
  /// Those that the baseline got right. A problem that is beyond judging is not among them.
  int problems = 0;
  /// For each p of kFastPs, the share on which it is right, and over p times as fast.
  std::array<double, kFastPs.size()> shares{};
};

/// Against `reference`, or else `torch`. Empty unless that ran on several workloads.
std::vector<FastP> fast_p(std::span<const std::span<const Result>> cases);

Table fast_p_table(std::span<const FastP> scores);

}  // namespace bench
