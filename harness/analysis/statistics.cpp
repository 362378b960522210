#include "harness/analysis/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace bench {
namespace {

std::vector<double> sorted(std::span<const double> values) {
  std::vector<double> copy(values.begin(), values.end());
  std::ranges::sort(copy);
  return copy;
}

/// The largest r for which fewer than r heads in `tosses` of a fair coin has at most this chance.
std::size_t rank_in_tail(std::size_t tosses, double chance) {
  // Logarithms, because 2^-tosses underflows.
  double log_term = -std::log(2.0) * tosses;
  double tail = std::exp(log_term);
  std::size_t rank = 0;
  while (tail <= chance) {
    ++rank;
    log_term += std::log(static_cast<double>(tosses - rank + 1) / rank);
    tail += std::exp(log_term);
  }
  return rank;
}

}  // namespace

double mean(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double median(std::span<const double> values) {
  const std::vector<double> ordered = sorted(values);
  return (ordered[(ordered.size() - 1) / 2] + ordered[ordered.size() / 2]) / 2;
}

std::optional<Interval> median_interval(std::span<const double> values) {
  const std::size_t rank = rank_in_tail(values.size(), 0.025);
  if (rank == 0) return std::nullopt;
  const std::vector<double> ordered = sorted(values);
  return Interval{ordered[rank - 1], ordered[ordered.size() - rank]};
}

}  // namespace bench
