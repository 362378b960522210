// The work of `bench tune`: a search over one entrant's knobs, and then its finals.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "harness/config/knobs.hpp"
#include "harness/run/case_runner.hpp"

namespace bench::tune {

/// What can be tuned of one entrant on one case.
struct Subject {
  KnobSpace space;
  std::vector<KnobPoint> points;
  /// The parameters of the workload's default preset.
  Params usual;
  /// Is called from several threads at once. Throws UsageError for one that does not compile.
  std::function<Implementation(const Params& knobs)> build;
};

/// For each search. With neither limit a small space is searched whole, and a fifth of a large one.
struct Budget {
  std::optional<std::size_t> evaluations;
  std::optional<double> seconds;
  std::uint64_t seed = 0;
};

/// Hears of each variant as soon as it is known, so that an interrupted search can be resumed.
struct Listener {
  std::function<void(const Result&)> on_result;
  /// In place of the latest one with the same knobs.
  std::function<void(const Result&)> on_revision;
};

/// Every variant that satisfies the constraints on this case. Throws UsageError for too many.
std::vector<KnobPoint> points_of(const KnobSpace& space, const Case& which);

/// A variant that is among the `earlier` results, with the same case, data and build, is not
/// screened again. Gives the number of those.
std::size_t tune(CaseRunner& runner, const Entrant& entrant, const Subject& subject,
                 const Budget& budget, std::span<const Result> earlier, const Listener& listener);

}  // namespace bench::tune
