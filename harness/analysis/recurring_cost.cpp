#include "harness/analysis/recurring_cost.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "harness/analysis/statistics.hpp"

namespace bench {
namespace {

constexpr double kSlowRatio = 1.5;

/// What the quicker calls around this one took. A machine's speed drifts, so far ones say little.
double usual_seconds_near(std::span<const CallCost> calls, std::size_t index) {
  constexpr std::size_t kReach = 4;
  std::vector<double> near;
  for (std::size_t i = index - std::min(index, kReach); i < calls.size() && i <= index + kReach;
       ++i) {
    near.push_back(calls[i].seconds);
  }
  std::ranges::sort(near);
  return near[near.size() / 3];
}

}  // namespace

std::optional<RecurringCost> find_recurring_cost(std::span<const CallCost> calls, int fewest) {
  double usual_total = 0;
  std::vector<double> slow;
  std::vector<double> extras;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const double usual = usual_seconds_near(calls, index);
    usual_total += usual;
    if (calls[index].least_seconds <= kSlowRatio * usual) continue;
    slow.push_back(calls[index].seconds);
    extras.push_back(calls[index].least_seconds - usual);
  }
  if (std::ssize(slow) < fewest || usual_total == 0) return std::nullopt;
  std::ranges::sort(extras, std::greater());
  double extra_total = 0;
  for (const double extra : extras) extra_total += std::min(extra, extras[fewest - 1]);
  return RecurringCost{
      .slow_calls = static_cast<int>(slow.size()),
      .period = static_cast<double>(calls.size()) / static_cast<double>(slow.size()),
      .seconds = median(slow),
      .share = extra_total / usual_total};
}

}  // namespace bench
