#pragma once

#include <functional>
#include <optional>

#include "harness/analysis/recurring_cost.hpp"
#include "harness/core/case.hpp"
#include "harness/core/result.hpp"
#include "harness/measure/prepared_case.hpp"
#include "harness/measure/worker_pool.hpp"

namespace bench {

/// A result that says which case and implementation it is about, and nothing else yet.
Result blank_result(const Case& which, const Entrant& entrant);

/// Is shown the outputs of a timed call: a wrong one if there was one.
using OutputObserver = std::function<void(const Arrays&)>;

/// A result, and what else the gate and `check` need to know of how it came about.
struct Measurement {
  Result result;
  /// The one that holds all its work.
  ClockMode clock_mode = ClockMode::plain;
  /// Whether the same inputs gave different outputs, right or wrong.
  bool outputs_vary = false;
  /// How far the inputs can be varied for it. Empty if not at all.
  std::optional<Guess> guess;
  bool reuses_work = false;
  std::optional<RecurringCost> recurring_cost;
};

/// Checks and times one implementation, in a new process. Whatever it does wrong becomes the
/// result's status.
Measurement measure(PreparedCase& prepared, const Entrant& entrant,
                    const OutputObserver& observe = {});

/// The same checks with the fewest calls, on a worker of the pool. The result has no times.
Measurement check_only(PreparedCase& prepared, const Entrant& entrant, WorkerPool& pool,
                       const OutputObserver& observe);

}  // namespace bench
