#include "harness/tune/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bench::tune {
namespace {

/// Likeness falls by a factor of e to the power of these: for each knob that differs at all, and
/// again for the whole length of its list.
constexpr double kForAnyChange = 0.1;
constexpr double kForWholeRange = 0.3;
/// The variance of a cost that no neighbour explains.
constexpr double kNoise = 0.02;

}  // namespace

Forecast::Forecast(std::vector<KnobPoint> points, std::vector<int> sizes)
    : points_(std::move(points)),
      sizes_(std::move(sizes)),
      means_(points_.size(), 0),
      variances_(points_.size(), 1),
      weights_(points_.size()) {}

void Forecast::observe(std::size_t point, double cost) {
  const double spread = std::sqrt(std::max(0.0, variances_[point]) + kNoise);
  const double surprise = (cost - means_[point]) / spread;
  const std::vector<double> own = weights_[point];
  for (std::size_t other = 0; other < points_.size(); ++other) {
    const double explained =
        std::inner_product(own.begin(), own.end(), weights_[other].begin(), 0.0);
    const double weight = (likeness(points_[point], points_[other]) - explained) / spread;
    weights_[other].push_back(weight);
    means_[other] += weight * surprise;
    variances_[other] -= weight * weight;
  }
}

double Forecast::doubt(std::size_t point) const {
  return std::sqrt(std::max(0.0, variances_[point]));
}

double Forecast::likeness(const KnobPoint& first, const KnobPoint& second) const {
  double distance = 0;
  for (std::size_t knob = 0; knob < sizes_.size(); ++knob) {
    const int steps = std::abs(first[knob] - second[knob]);
    if (steps > 0) distance += kForAnyChange + kForWholeRange * steps / (sizes_[knob] - 1);
  }
  return std::exp(-distance);
}

}  // namespace bench::tune
