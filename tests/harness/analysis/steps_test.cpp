#include "harness/analysis/steps.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace bench {
namespace {

using Indices = std::vector<std::size_t>;

Indices steps_in(const std::vector<double>& times) {
  Indices indices;
  for (const Step& step : find_steps(times)) indices.push_back(step.index);
  return indices;
}

/// 40 times, of which the last 20 are `factor` times as long.
std::vector<double> noisy(std::mt19937& random, double noise, double factor) {
  std::normal_distribution<double> normal(0, noise);
  std::vector<double> times(40);
  for (std::size_t i = 0; i < times.size(); ++i) {
    times[i] = std::exp(normal(random)) * (i < 20 ? 1 : factor);
  }
  return times;
}

TEST(Steps, AChangeAndItsUndoingAreTwo) {
  EXPECT_EQ(steps_in({1, 1, 1, 1, 2, 2, 1, 1, 1}), (Indices{4, 6}));
}

TEST(Steps, CarryTheirLevels) {
  const Step step = find_steps(std::vector<double>{4, 4, 3, 3}).at(0);
  EXPECT_EQ(step.before, 4);
  EXPECT_EQ(step.after, 3);
}

TEST(Steps, OneStrayValueIsNone) {
  for (std::size_t stray = 0; stray < 9; ++stray) {
    std::vector<double> times(9, 1);
    times[stray] = 5;
    EXPECT_EQ(steps_in(times), Indices{}) << stray;
  }
}

TEST(Steps, DriftIsNoneHoweverSteady) {
  std::vector<double> times(20, 1);
  times.resize(40, 1.04);
  EXPECT_EQ(steps_in(times), Indices{});
}

TEST(Steps, TooFewValuesHaveNone) {
  EXPECT_EQ(steps_in({}), Indices{});
  EXPECT_EQ(steps_in({1, 1, 9}), Indices{});
}

TEST(Steps, NoiseRarelyMakesOneAndRarelyHidesOne) {
  std::mt19937 random(1);
  int invented = 0;
  int found = 0;
  for (int trial = 0; trial < 100; ++trial) {
    invented += steps_in(noisy(random, 0.1, 1)).empty() ? 0 : 1;
    const Indices steps = steps_in(noisy(random, 0.03, 1.1));
    found += steps.size() == 1 && steps[0] >= 18 && steps[0] <= 22 ? 1 : 0;
  }
  EXPECT_LE(invented, 2);
  EXPECT_GE(found, 95);
}

}  // namespace
}  // namespace bench
