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

/// Whether most of these calls, out of `count`, have another at one and the same distance.
bool is_regular(const std::vector<std::size_t>& slow, std::size_t count) {
  // A mild cost that comes more rarely adds too little to matter.
  constexpr std::size_t kLongestLag = 64;
  for (std::size_t lag = 2; lag <= std::min(count / 2, kLongestLag); ++lag) {
    int early = 0;
    int followed = 0;
    for (const std::size_t index : slow) {
      early += static_cast<int>(index + lag < count);
      followed += static_cast<int>(std::ranges::binary_search(slow, index + lag));
    }
    if (followed >= 2 && 2 * followed >= std::ssize(slow) && 4 * followed >= 3 * early) return true;
  }
  return false;
}

/// Whether it is more than a call loses when another program has just emptied its caches.
bool is_beyond_cold_caches(double seconds, double usual) {
  return seconds > 4 * usual || seconds > usual + 2e-3;
}

}  // namespace

std::optional<RecurringCost> find_recurring_cost(std::span<const CallCost> calls, int fewest) {
  double usual_total = 0;
  std::vector<double> usual;
  std::vector<std::size_t> suspects;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    usual_total += usual.emplace_back(usual_seconds_near(calls, index));
    if (calls[index].least_seconds > kSlowRatio * usual[index]) suspects.push_back(index);
  }
  const bool all_count = fewest == 1 || is_regular(suspects, calls.size());
  std::vector<double> slow;
  std::vector<double> extras;
  for (const std::size_t index : suspects) {
    if (!all_count && !is_beyond_cold_caches(calls[index].least_seconds, usual[index])) continue;
    slow.push_back(calls[index].seconds);
    extras.push_back(calls[index].least_seconds - usual[index]);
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
