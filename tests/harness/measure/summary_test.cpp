#include "harness/measure/summary.hpp"

#include <gmock/gmock.h>

#include <functional>

namespace bench {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<CallReport> calls_of(int count, const std::function<Timing(int)>& timing_of) {
  std::vector<CallReport> calls;
  calls.reserve(count);
  for (int call = 0; call < count; ++call) calls.push_back({timing_of(call)});
  return calls;
}

Result summary_of(const std::function<Timing(int)>& timing_of) {
  Result result;
  summarise(calls_of(40, timing_of), result);
  return result;
}

Timing on_gpu(double seconds, double megahertz, std::vector<std::string> reasons = {}) {
  return {.seconds = seconds,
          .held = true,
          .host_seconds = 5e-6,
          .gpu = GpuState{1e6 * megahertz, std::move(reasons)}};
}

TEST(RecurringCost, IsFoundWithItsPeriodAndShare) {
  const auto calls = calls_of(40, [](int call) { return Timing{call % 4 == 3 ? 3e-3 : 1e-3}; });
  const RecurringCost cost = find_recurring_cost(calls, 3).value();
  EXPECT_EQ(cost.period, 4);
  EXPECT_EQ(cost.seconds, 3e-3);
  EXPECT_NEAR(cost.share, 0.5, 0.01);
}

TEST(RecurringCost, IsNotTwoStallsASlowSpellOrABusyMachine) {
  const std::vector<std::function<Timing(int)>> machines{
      [](int call) { return Timing{call == 5 || call == 30 ? 1 : 1e-3}; },
      [](int call) { return Timing{call < 20 ? 1e-3 : 2e-3}; },
      [](int call) { return Timing{(0x4810206084 >> call) % 2 == 1 ? 2e-3 : 1e-3}; },
      [](int call) { return call % 4 ? Timing{1e-3} : Timing{5e-3, 4e-3}; },
      [](int call) { return call % 4 ? Timing{1e-3} : Timing{5e-3, 0, 4e-3}; },
  };
  for (const auto& machine : machines) EXPECT_FALSE(find_recurring_cost(calls_of(40, machine), 3));
}

TEST(Summary, WarnsOfTheGpuClockOnlyIfTheTimeFollowsIt) {
  const auto throttling = [](double throttled_s) {
    return summary_of([=](int call) {
      return call < 15 ? on_gpu(1e-3, 1980) : on_gpu(throttled_s, 1500, {"power cap"});
    });
  };
  EXPECT_THAT(throttling(1.3e-3).warnings,
              ElementsAre(HasSubstr("1500 and 1980 MHz (power cap), and the time with it by 30%")));
  const Result memory_bound = throttling(1e-3);
  EXPECT_THAT(memory_bound.warnings, IsEmpty());
  EXPECT_EQ(memory_bound.gpu_clock_hz, 1500e6);
  EXPECT_THAT(memory_bound.throttle_reasons, ElementsAre("power cap"));
}

TEST(Summary, WarnsOfAGpuThatIsThrottledThroughoutUnlessTheUserSetItsClock) {
  EXPECT_THAT(summary_of([](int) { return on_gpu(1e-3, 900, {"temperature"}); }).warnings,
              ElementsAre(HasSubstr("held to 900 MHz")));
  EXPECT_THAT(summary_of([](int) { return on_gpu(1e-3, 900, {kClockSetting}); }).warnings,
              IsEmpty());
}

}  // namespace
}  // namespace bench
