#include "harness/analysis/steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>

#include "harness/analysis/statistics.hpp"

namespace bench {
namespace {

constexpr std::size_t kShortestLevel = 2;
/// What one more level must save, in units of the noise, to be believed.
constexpr double kLevelPrice = 8;
constexpr double kLeastNoise = 0.005;

/// The sum of a growing set's distances from its median: its upper half less its lower half.
class Scatter {
 public:
  void add(double value) {
    lower_.push(value);
    lower_sum_ += value;
    move_top(lower_, lower_sum_, upper_, upper_sum_);
    if (upper_.size() > lower_.size()) move_top(upper_, upper_sum_, lower_, lower_sum_);
  }

  double total() const {
    return upper_sum_ - lower_sum_ + (lower_.size() > upper_.size() ? lower_.top() : 0);
  }

 private:
  static void move_top(auto& from, double& from_sum, auto& to, double& to_sum) {
    from_sum -= from.top();
    to_sum += from.top();
    to.push(from.top());
    from.pop();
  }

  std::priority_queue<double> lower_;
  std::priority_queue<double, std::vector<double>, std::greater<>> upper_;
  double lower_sum_ = 0;
  double upper_sum_ = 0;
};

/// The typical move from one value to the next, which a few steps leave as it is.
double noise_of(const std::vector<double>& values) {
  std::vector<double> moves(values.size() - 1);
  for (std::size_t i = 0; i < moves.size(); ++i) moves[i] = std::abs(values[i + 1] - values[i]);
  return std::max(median(moves), kLeastNoise);
}

/// Where each level starts, and last the end, for the least scatter plus price of levels.
std::vector<std::size_t> best_bounds(const std::vector<double>& values, double price) {
  std::vector<double> cost_up_to(values.size() + 1, std::numeric_limits<double>::infinity());
  std::vector<std::size_t> last_start(values.size() + 1);
  cost_up_to[0] = 0;
  for (std::size_t start = 0; start < values.size(); ++start) {
    Scatter scatter;
    for (std::size_t end = start + 1; end <= values.size(); ++end) {
      scatter.add(values[end - 1]);
      const double cost = cost_up_to[start] + scatter.total() + price;
      if (end - start < kShortestLevel || cost >= cost_up_to[end]) continue;
      cost_up_to[end] = cost;
      last_start[end] = start;
    }
  }
  std::vector<std::size_t> bounds{values.size()};
  while (bounds.back() > 0) bounds.push_back(last_start[bounds.back()]);
  std::ranges::reverse(bounds);
  return bounds;
}

}  // namespace

std::vector<Step> find_steps(std::span<const double> times) {
  if (times.size() < 2 * kShortestLevel) return {};
  std::vector<double> logs(times.size());
  std::ranges::transform(times, logs.begin(), [](double time) { return std::log(time); });
  const std::vector<std::size_t> bounds = best_bounds(logs, kLevelPrice * noise_of(logs));

  std::vector<Step> steps;
  std::size_t start = 0;
  for (std::size_t level = 1; level + 1 < bounds.size(); ++level) {
    const std::size_t index = bounds[level];
    const Step step{index, median(times.subspan(start, index - start)),
                    median(times.subspan(index, bounds[level + 1] - index))};
    if (std::abs(std::log(step.after / step.before)) < std::log1p(kSmallestStep)) continue;
    steps.push_back(step);
    start = index;
  }
  return steps;
}

}  // namespace bench
