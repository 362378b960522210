// A cost that only some calls pay, such as a rebuild on every fourth. The median does not show it.
#pragma once

#include <optional>
#include <span>

namespace bench {

/// A call's time, as far as a busy machine lets it be known.
struct CallCost {
  double seconds = 0;
  /// With every wait for a CPU, by any thread, taken off.
  double least_seconds = 0;
};

struct RecurringCost {
  int slow_calls = 0;
  /// All calls over the slow ones.
  double period = 0;
  /// The median of the slow calls.
  double seconds = 0;
  /// What they add to the mean, as a fraction of it without them.
  double share = 0;
};

/// Finds calls, given in order, that take far longer than their neighbours. It takes `fewest` of
/// them to count, and the longest `fewest` - 1 count as the next, so that rare stalls add little.
std::optional<RecurringCost> find_recurring_cost(std::span<const CallCost> calls, int fewest);

}  // namespace bench
