#include "harness/analysis/gate_rule.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <random>

#include "harness/analysis/signed_rank.hpp"

namespace bench {
namespace {

using ::testing::HasSubstr;

/// Each pair costs a second.
Judgement judge(const std::function<double()>& next_ratio, const GateRule& rule = {}) {
  double clock = 0;
  const auto pair = [&] {
    clock += 1;
    return next_ratio();
  };
  return judge_pairs(pair, [&] { return clock; }, rule);
}

/// Normal noise in the logarithm, and one pair in ten wildly off in either direction.
std::map<GateVerdict, int> tally(double ratio, double noise, int trials,
                                 const GateRule& rule = {}) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal(0, noise);
  const auto next = [&] {
    return ratio * std::exp(normal(random) * (random() % 10 == 0 ? 10 : 1));
  };
  std::map<GateVerdict, int> verdicts;
  for (int trial = 0; trial < trials; ++trial) ++verdicts[judge(next, rule).verdict];
  return verdicts;
}

TEST(SignedRank, MatchesTheTables) {
  // For ten values, a rank sum of 8 or less has a chance of 0.0244, and of 9 or less 0.0322.
  const std::vector<double> values{1, 2, 4, 8, 16, 32, 64, 128, 256, 512};
  const Interval interval = *signed_rank_interval(values, 0.025);
  EXPECT_EQ(interval.low, 6);     // The ninth of 1, 1.5, 2, 2.5, 3, 4, 4.5, 5, 6.
  EXPECT_EQ(interval.high, 257);  // And of 512, 384, 320, 288, 272, 264, 260, 258, 257.
  EXPECT_FALSE(signed_rank_interval(values, 0.0009));
}

TEST(GateRule, DecidesClearCasesAtTheFirstLook) {
  const std::map<double, GateVerdict> expected{
      {0.9, GateVerdict::faster}, {0.98, GateVerdict::same},   {1.0, GateVerdict::same},
      {1.025, GateVerdict::same}, {1.04, GateVerdict::slower}, {3.0, GateVerdict::slower}};
  for (const auto& entry : expected) {
    const Judgement judgement = judge([&] { return entry.first; });
    EXPECT_EQ(judgement.verdict, entry.second) << entry.first;
    EXPECT_EQ(judgement.pair_ratios.size(), 11);
    EXPECT_DOUBLE_EQ(*judgement.ratio, entry.first);
  }
}

TEST(GateRule, FollowsTheThreshold) {
  EXPECT_EQ(judge([] { return 1.08; }, {.threshold = 0.1}).verdict, GateVerdict::same);
  EXPECT_EQ(judge([] { return 1.02; }, {.threshold = 0.01}).verdict, GateVerdict::slower);
}

TEST(GateRule, AsksMoreOfEachComparisonInALargeSuite) {
  EXPECT_EQ(judge([] { return 1.0; }, {.comparisons = 100}).pair_ratios.size(), 17);
}

TEST(GateRule, NeverPassesWhatNoiseHides) {
  int pair = 0;
  const Judgement noisy = judge([&] { return 1 + 0.4 * std::sin(++pair); });
  EXPECT_EQ(noisy.verdict, GateVerdict::inconclusive);
  EXPECT_EQ(noisy.pair_ratios.size(), 60);
  EXPECT_THAT(noisy.message, HasSubstr("noise"));
}

TEST(GateRule, SaysWhenTheBudgetIsTooShortForAnyVerdict) {
  const Judgement hurried = judge([] { return 1.0; }, {.budget_s = 3});
  EXPECT_EQ(hurried.verdict, GateVerdict::inconclusive);
  EXPECT_FALSE(hurried.interval);
  EXPECT_THAT(hurried.message, HasSubstr("needs 11; raise --budget"));
}

TEST(GateRule, KeepsItsFalseAlarmRateUnderAnyNoise) {
  for (const double noise : {0.01, 0.05, 0.5}) {
    EXPECT_LE(tally(1, noise, 200)[GateVerdict::slower], 2) << noise;
  }
}

TEST(GateRule, FindsFivePercentAndPassesEqualCode) {
  EXPECT_GE(tally(1.05, 0.02, 100)[GateVerdict::slower], 98);
  EXPECT_GE(tally(1.0, 0.02, 100)[GateVerdict::same], 98);
}

TEST(GateRule, IgnoresAFewDisturbedCallsWithinAPair) {
  const std::vector<double> baseline{1, 1, 9, 1, 1, 1, 1};
  const std::vector<double> candidate{2, 2, 2, 2, 30, 2, 2};
  EXPECT_NEAR(ratio_of_rounds(baseline, candidate), 2, 1e-6);
}

TEST(GateRule, ReadsATeamFromItsQuietCalls) {
  const std::vector<double> baseline{7, 1, 9, 4, 1, 3, 8, 5};
  const std::vector<double> candidate{2, 9, 6, 2, 30, 7, 5, 4};
  EXPECT_NEAR(ratio_of_quietest(baseline, candidate), 2, 1e-6);
}

}  // namespace
}  // namespace bench
