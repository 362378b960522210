#pragma once

#include <optional>
#include <span>

#include "harness/core/result.hpp"

namespace bench {

/// The centre of some values, by Hodges and Lehmann: the median of the means of all their pairs.
double pseudo_median(std::span<const double> values);

/// The interval of Wilcoxon's signed-rank test, from its exact distribution. For independent values
/// that are symmetric about a centre, each end is on the wrong side of it with probability `risk`
/// at most. Empty with fewer than `values_needed(risk)`.
std::optional<Interval> signed_rank_interval(std::span<const double> values, double risk);

std::size_t values_needed(double risk);

}  // namespace bench
