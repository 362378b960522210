#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/core/result.hpp"

namespace bench {

struct GateRule {
  /// The change that matters, as a fraction.
  double threshold = 0.03;
  double budget_s = 60;
  /// In the whole gate. They share one chance in a hundred of a false alarm.
  std::size_t comparisons = 1;
};

struct Judgement {
  /// same, faster, slower or inconclusive.
  GateVerdict verdict = GateVerdict::inconclusive;
  std::string message;
  std::optional<double> ratio;
  std::optional<Interval> interval;
  std::vector<double> pair_ratios;
};

/// Candidate over baseline, for one pair of workers whose calls alternated: the median round's.
double ratio_of_rounds(std::span<const double> baseline_s, std::span<const double> candidate_s);

/// The same from the fastest quarter of each side's calls. For a team of threads, which is as slow
/// as its most disturbed member, so that on a busy machine most rounds say nothing.
double ratio_of_quietest(std::span<const double> baseline_s, std::span<const double> candidate_s);

/// The same from the means, for a cost that only some calls pay.
double ratio_of_means(std::span<const double> baseline_s, std::span<const double> candidate_s);

/// Draws the ratios of fresh pairs until the verdict is clear or the budget is spent.
///   slower  the estimate is past the threshold, and all the interval is past half of it
///   faster  the same, the other way
///   same    all the interval is short of the threshold
Judgement judge_pairs(const std::function<double()>& next_ratio, const std::function<double()>& now,
                      const GateRule& rule);

}  // namespace bench
