#include "harness/analysis/gate_rule.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/analysis/signed_rank.hpp"
#include "harness/analysis/statistics.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

constexpr double kFalseAlarmRate = 0.01;
/// Every look at the pairs is a chance to be fooled, so their number is fixed in advance and the
/// risk is divided among them.
constexpr int kLooks = 12;
constexpr double kGrowthBetweenLooks = 1.35;

GateVerdict verdict_of(double ratio, const Interval& interval, double threshold,
                       bool is_last_look) {
  const double limit = 1 + threshold;
  // Where the linker puts the code moves times by a percent or two, which is no regression.
  const double margin = 1 + threshold / 2;
  if (ratio > limit && interval.low > margin) return GateVerdict::slower;
  if (ratio < 1 / limit && interval.high < 1 / margin) return GateVerdict::faster;
  const bool may_yet_be_faster = ratio < 1 / limit && !is_last_look;
  return interval.high < limit && !may_yet_be_faster ? GateVerdict::same
                                                     : GateVerdict::inconclusive;
}

}  // namespace

double ratio_of_rounds(std::span<const double> baseline_s, std::span<const double> candidate_s) {
  // A call can be shorter than a tick of its clock.
  constexpr double kTickS = 1e-9;
  std::vector<double> logs;
  logs.reserve(baseline_s.size());
  for (std::size_t round = 0; round < baseline_s.size(); ++round) {
    logs.push_back(std::log((candidate_s[round] + kTickS) / (baseline_s[round] + kTickS)));
  }
  return std::exp(median(logs));
}

double ratio_of_quietest(std::span<const double> baseline_s, std::span<const double> candidate_s) {
  const auto fastest_quarter = [](std::span<const double> times) {
    std::vector<double> sorted(times.begin(), times.end());
    std::ranges::sort(sorted);
    sorted.resize((sorted.size() + 3) / 4);
    return sorted;
  };
  return ratio_of_rounds(fastest_quarter(baseline_s), fastest_quarter(candidate_s));
}

double ratio_of_means(std::span<const double> baseline_s, std::span<const double> candidate_s) {
  return ratio_of_rounds(std::array{mean(baseline_s)}, std::array{mean(candidate_s)});
}

Judgement judge_pairs(const std::function<double()>& next_ratio, const std::function<double()>& now,
                      const GateRule& rule) {
  const double risk = kFalseAlarmRate / static_cast<double>(kLooks * rule.comparisons);
  const double start = now();
  const auto is_spent = [&] { return now() - start >= rule.budget_s; };

  Judgement judgement;
  std::vector<double> logs;
  std::size_t wanted = values_needed(risk);
  for (int look = 1; look <= kLooks; ++look) {
    do {
      logs.push_back(std::log(judgement.pair_ratios.emplace_back(next_ratio())));
    } while (logs.size() < wanted && !is_spent());
    const bool is_last_look = look == kLooks || is_spent();
    judgement.ratio = std::exp(pseudo_median(logs));
    if (const std::optional<Interval> interval = signed_rank_interval(logs, risk)) {
      judgement.interval = Interval{std::exp(interval->low), std::exp(interval->high)};
      judgement.verdict =
          verdict_of(*judgement.ratio, *judgement.interval, rule.threshold, is_last_look);
    }
    if (judgement.verdict != GateVerdict::inconclusive) return judgement;
    if (is_last_look) break;
    wanted = static_cast<std::size_t>(std::ceil(kGrowthBetweenLooks * static_cast<double>(wanted)));
  }

  const std::string spent =
      std::to_string(logs.size()) + " pairs of workers took " + seconds_text(now() - start);
  judgement.message = judgement.interval
                          ? spent +
                                ", and noise still hides the answer; raise --budget or "
                                "--threshold, or use a quieter machine"
                          : spent + ", and a verdict needs " + std::to_string(wanted) +
                                "; raise --budget or choose a smaller case";
  return judgement;
}

}  // namespace bench
