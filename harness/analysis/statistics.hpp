#pragma once

#include <optional>
#include <span>

#include "harness/core/result.hpp"

namespace bench {

/// Both are of one value or more.
double mean(std::span<const double> values);
double median(std::span<const double> values);

/// The two order statistics that hold the true median with at least 95% confidence, whatever the
/// distribution. Fewer than six values cannot give one.
std::optional<Interval> median_interval(std::span<const double> values);

}  // namespace bench
