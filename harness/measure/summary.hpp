// What the reports of the timed calls say besides their median.
#pragma once

#include <span>

#include "harness/analysis/recurring_cost.hpp"
#include "harness/core/result.hpp"
#include "harness/measure/worker.hpp"

namespace bench {

/// Gives `result` its times, the GPU's state, and a warning for each reason to doubt them.
void summarise(std::span<const CallReport> samples, Result& result);

std::optional<RecurringCost> find_recurring_cost(std::span<const CallReport> calls, int fewest);

}  // namespace bench
