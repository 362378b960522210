#include "harness/analysis/statistics.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

namespace bench {
namespace {

std::vector<double> shuffled_ranks(int count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 1);
  std::ranges::shuffle(values, std::mt19937(count));
  return values;
}

TEST(Median, IsTheMiddleValueOrTheMeanOfTheTwo) {
  for (int count = 1; count < 50; ++count) {
    EXPECT_EQ(median(shuffled_ranks(count)), (count + 1) / 2.0);
  }
}

TEST(MedianInterval, NeedsSixValues) {
  EXPECT_FALSE(median_interval({}));
  EXPECT_FALSE(median_interval(shuffled_ranks(5)));
  EXPECT_TRUE(median_interval(shuffled_ranks(6)));
}

TEST(MedianInterval, TakesTheRanksOfTheBinomialTable) {
  for (const auto& [count, rank] : {std::pair{6, 1}, {9, 2}, {20, 6}, {100, 40}, {10000, 4902}}) {
    const Interval interval = *median_interval(shuffled_ranks(count));
    EXPECT_EQ(interval.low, rank);
    EXPECT_EQ(interval.high, count + 1 - rank);
  }
}

TEST(MedianInterval, HoldsTheTrueMedianOfSkewedTimes) {
  std::mt19937 random(1);
  std::exponential_distribution<double> time(1);
  int held = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> samples(6 + trial % 40);
    std::ranges::generate(samples, [&] { return time(random); });
    const Interval interval = *median_interval(samples);
    held += interval.low <= std::log(2.0) && std::log(2.0) <= interval.high ? 1 : 0;
  }
  EXPECT_GE(held, 1900);
}

}  // namespace
}  // namespace bench
