// One figure for each implementation over several presets of a workload.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reports/standings.hpp"

namespace bench {

struct Summary {
  struct Row {
    std::string impl;
    /// Of its medians. Empty unless it is right at every preset, since a mean over fewer shapes
    /// cannot be compared.
    std::optional<double> geomean_s;
    std::optional<double> speed_up;
    /// The presets at which it has no right result.
    std::vector<std::string> missing;
    /// The largest of its results'.
    double tolerance = 1;
  };

  std::string workload;
  /// With what sets it apart from the workload's other summaries: "softmax causal=true".
  std::string name;
  std::vector<std::string> presets;
  std::vector<Row> rows;
};

/// One for each set of cases that differ only in their preset. Without a name, the baseline is the
/// slowest implementation that has a mean.
std::vector<Summary> summarise(std::span<const std::span<const Result>> cases,
                               const std::optional<std::string>& baseline);

}  // namespace bench
