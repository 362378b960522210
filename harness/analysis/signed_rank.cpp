#include "harness/analysis/signed_rank.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "harness/analysis/statistics.hpp"

namespace bench {
namespace {

std::vector<double> pairwise_means(std::span<const double> values) {
  std::vector<double> means;
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) means.push_back((values[i] + values[j]) / 2);
  }
  return means;
}

/// The chance of each sum of the ranks 1 to `count`, when a coin decides which ranks take part.
std::vector<double> rank_sum_distribution(std::size_t count) {
  std::vector<double> chance{1};
  for (std::size_t rank = 1; rank <= count; ++rank) {
    chance.resize(chance.size() + rank);
    for (std::size_t sum = chance.size(); sum-- > 0;) {
      chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
    }
  }
  return chance;
}

}  // namespace

double pseudo_median(std::span<const double> values) { return median(pairwise_means(values)); }

std::optional<Interval> signed_rank_interval(std::span<const double> values, double risk) {
  if (values.size() < values_needed(risk)) return std::nullopt;
  // The number of pairwise means below the centre is distributed as that sum of ranks.
  const std::vector<double> chance = rank_sum_distribution(values.size());
  std::size_t outside = 0;
  for (double tail = chance[0]; tail + chance[outside + 1] <= risk;) tail += chance[++outside];
  std::vector<double> means = pairwise_means(values);
  std::ranges::sort(means);
  return Interval{means[outside], means[means.size() - 1 - outside]};
}

std::size_t values_needed(double risk) {
  return static_cast<std::size_t>(std::ceil(-std::log2(risk)));
}

}  // namespace bench
