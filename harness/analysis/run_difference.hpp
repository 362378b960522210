#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/analysis/provenance.hpp"
#include "harness/core/result.hpp"

namespace bench {

/// One implementation on one case in two runs. A side that lacks it is null.
struct ResultPair {
  const Result* before = nullptr;
  const Result* after = nullptr;
  /// Time after over time before, if both were right.
  std::optional<double> ratio;
  /// The ratios that the two medians' intervals allow. It knows nothing of drift between the runs.
  std::optional<Interval> interval;
  /// Threads, cache, inputs, a plug-in's source, and what provenance_of gives.
  std::vector<Change> changes;

  const Result& either() const { return after ? *after : *before; }
};

struct RunDifference {
  /// Commit, machine and build.
  std::vector<Change> changes;
  std::vector<ResultPair> pairs;
};

/// Each side is a run, or the shards of one. The pairs point into them.
RunDifference compare_runs(std::span<const Run> before, std::span<const Run> after);

}  // namespace bench
