#include "harness/tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "harness/core/dice.hpp"
#include "harness/tune/forecast.hpp"

namespace bench::tune {
namespace {

/// Variants in one step. It is not the number of cores, so that every machine searches alike.
constexpr std::size_t kStep = 8;
constexpr std::size_t kMostStarts = 32;
/// A step goes from one of the few fastest variants to one that differs in a few knobs.
constexpr std::size_t kLeaders = 4;
constexpr int kReach = 2;
/// So many random variants compete with the neighbours, in case the leaders are in a dead end.
constexpr std::size_t kRestarts = 64;
/// Standard deviations by which a variant may turn out better than its forecast.
constexpr double kOptimism = 1;
/// These keep a step's arithmetic well under a second.
constexpr std::size_t kMostNeighbours = 1024;
constexpr std::size_t kMostRemembered = 256;

using Positions = std::vector<std::size_t>;

class Search {
 public:
  Search(std::span<const KnobPoint> points, std::uint64_t seed)
      : points_(points), sizes_(points.front().size(), 1), untried_(points.size()) {
    for (const KnobPoint& point : points) {
      for (std::size_t knob = 0; knob < point.size(); ++knob) {
        sizes_[knob] = std::max(sizes_[knob], point[knob] + 1);
      }
    }
    // std::shuffle differs between libraries.
    Dice dice(seed);
    std::iota(untried_.begin(), untried_.end(), 0);
    for (std::int64_t last = std::ssize(untried_) - 1; last > 0; --last) {
      std::swap(untried_[last], untried_[dice.between(0, last)]);
    }
  }

  std::size_t tried() const { return tried_.size(); }

  Positions random(std::size_t count) const {
    return {untried_.begin(), untried_.begin() + static_cast<std::ptrdiff_t>(count)};
  }

  Positions promising(std::size_t count) const {
    if (std::isinf(tried_.front().seconds)) return random(count);
    Positions candidates = this->candidates();
    const std::size_t known = std::min(tried_.size(), kMostRemembered);
    std::vector<KnobPoint> points;
    for (const std::size_t position : candidates) points.push_back(points_[position]);
    for (std::size_t rank = 0; rank < known; ++rank) {
      points.push_back(points_[tried_[rank].position]);
    }
    Forecast forecast(std::move(points), sizes_);
    const std::vector<double> costs = costs_of(std::span(tried_).first(known));
    for (std::size_t rank = 0; rank < known; ++rank) {
      forecast.observe(candidates.size() + rank, costs[rank]);
    }

    Positions open(candidates.size()), chosen;
    std::iota(open.begin(), open.end(), 0);
    while (chosen.size() < count) {
      const auto next = std::ranges::min_element(open, {}, [&](std::size_t index) {
        return forecast.expected(index) - kOptimism * forecast.doubt(index);
      });
      // As if it had been tried, so that the rest of the step asks other questions.
      forecast.observe(*next, forecast.expected(*next));
      chosen.push_back(candidates[*next]);
      open.erase(next);
    }
    return chosen;
  }

  /// False if `evaluate` ended the search.
  bool take_step(const Positions& step, const Evaluate& evaluate) {
    const std::vector<Score> scores = evaluate(step);
    std::vector<bool> is_tried(points_.size());
    for (std::size_t index = 0; index < scores.size(); ++index) {
      tried_.push_back({step[index], scores[index].value_or(kFailed)});
      is_tried[step[index]] = true;
    }
    std::erase_if(untried_, [&](std::size_t position) { return is_tried[position]; });
    std::ranges::stable_sort(tried_, {}, &Trial::seconds);
    return scores.size() == step.size();
  }

 private:
  static constexpr double kFailed = std::numeric_limits<double>::infinity();

  struct Trial {
    std::size_t position;
    double seconds;
  };

  /// Of trials that are in order. How slow a loser is says little about where the winner is, so a
  /// cost is the root of a rank, which spreads the front and packs the back. Failures share the
  /// last.
  static std::vector<double> costs_of(std::span<const Trial> trials) {
    const auto right = std::ranges::find(trials, kFailed, &Trial::seconds) - trials.begin();
    std::vector<double> costs(trials.size());
    for (std::ptrdiff_t rank = 0; rank < std::ssize(costs); ++rank) {
      costs[rank] = std::sqrt(static_cast<double>(std::min(rank, right) + 1));
    }
    const double count = static_cast<double>(costs.size());
    const double mean = std::accumulate(costs.begin(), costs.end(), 0.0) / count;
    for (double& cost : costs) cost -= mean;
    const double spread =
        std::sqrt(std::inner_product(costs.begin(), costs.end(), costs.begin(), 0.0) / count);
    for (double& cost : costs) cost = spread > 0 ? cost / spread : 0;
    return costs;
  }

  bool is_neighbour(const KnobPoint& point) const {
    const auto leaders = std::span(tried_).first(std::min(kLeaders, tried_.size()));
    return std::ranges::any_of(leaders, [&](const Trial& leader) {
      return std::inner_product(point.begin(), point.end(), points_[leader.position].begin(), 0,
                                std::plus(), std::not_equal_to()) <= kReach;
    });
  }

  Positions candidates() const {
    Positions found = random(std::min(kRestarts, untried_.size()));
    for (const std::size_t position : std::span(untried_).subspan(found.size())) {
      if (found.size() == kRestarts + kMostNeighbours) break;
      if (is_neighbour(points_[position])) found.push_back(position);
    }
    return found;
  }

  std::span<const KnobPoint> points_;
  std::vector<int> sizes_;
  /// In random order.
  Positions untried_;
  /// Fastest first.
  std::vector<Trial> tried_;
};

}  // namespace

void search(std::span<const KnobPoint> points, const SearchPlan& plan, const Evaluate& evaluate) {
  if (points.empty()) return;
  const std::size_t total = std::min(plan.evaluations.value_or(points.size()), points.size());
  const bool is_whole = plan.evaluations >= points.size();
  const std::size_t starts = is_whole ? total : std::clamp(total / 4, std::size_t{1}, kMostStarts);
  Search state(points, plan.seed);
  bool goes_on = state.take_step(state.random(starts), evaluate);
  while (goes_on && state.tried() < total) {
    goes_on = state.take_step(state.promising(std::min(kStep, total - state.tried())), evaluate);
  }
}

}  // namespace bench::tune
