#pragma once

#include <vector>

#include "harness/config/knobs.hpp"

namespace bench::tune {

/// Guesses the costs of variants from those of similar ones: a Gaussian process, in which two
/// variants are alike as far as their knobs have the same or adjacent values. Costs should have a
/// mean of about 0 and a spread of about 1.
class Forecast {
 public:
  /// `sizes` are the numbers of values that the knobs have.
  Forecast(std::vector<KnobPoint> points, std::vector<int> sizes);

  void observe(std::size_t point, double cost);

  double expected(std::size_t point) const { return means_[point]; }
  /// The standard deviation.
  double doubt(std::size_t point) const;

 private:
  double likeness(const KnobPoint& first, const KnobPoint& second) const;

  std::vector<KnobPoint> points_;
  std::vector<int> sizes_;
  std::vector<double> means_;
  std::vector<double> variances_;
  /// For each point, how much each observation says about it: its row of the Cholesky factor.
  std::vector<std::vector<double>> weights_;
};

}  // namespace bench::tune
