#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace bench {

/// A lasting change in a series of times.
struct Step {
  /// The first value at the new level.
  std::size_t index = 0;
  /// The medians of the level that ends and of the one that begins.
  double before = 0;
  double after = 0;
};

/// Stored times drift by a few per cent, so a smaller change is no step however steady it is.
constexpr double kSmallestStep = 0.05;

/// Fits levels of two values or more to positive times, and keeps the changes between them that
/// stand out from the series' own noise. One stray value is never a step.
std::vector<Step> find_steps(std::span<const double> times);

}  // namespace bench
