// Which variants to try, as a pure function: it can be replayed on recorded times.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "harness/config/knobs.hpp"

namespace bench::tune {

struct SearchPlan {
  /// The most variants to try. Empty goes on until `evaluate` stops it.
  std::optional<std::size_t> evaluations;
  std::uint64_t seed = 0;
};

/// A variant's seconds. Empty if it failed.
using Score = std::optional<double>;

/// Tries the variants at these positions, which can be compiled side by side. Giving fewer scores
/// than were asked for ends the search.
using Evaluate = std::function<std::vector<Score>(std::span<const std::size_t>)>;

/// Tries all of `points` if the plan allows that many. Otherwise it starts from random ones, and
/// then steps to the neighbours of the fastest that the times so far make most promising. No
/// variant is tried twice, and the same seed and scores give the same search.
void search(std::span<const KnobPoint> points, const SearchPlan& plan, const Evaluate& evaluate);

}  // namespace bench::tune
