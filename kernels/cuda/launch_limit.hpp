#pragma once

// A GPU that drives a display ends any launch that runs for more than a few seconds. A call may
// not wait for the device, so launches are sized beforehand, from a pessimistic estimate.

#include <algorithm>
#include <cstdint>

namespace bench::cuda {

/// What a load or store moves when its neighbours in the warp go elsewhere.
inline constexpr int kSectorBytes = 32;

/// What one item of a kernel's work costs at worst, summed over its threads.
struct Effort {
  double instructions = 0;
  /// Those of them that are f64 arithmetic, which consumer cards do up to 64 times slower.
  double f64_instructions = 0;
  /// Moved to or from device memory, as if there were no cache.
  double bytes = 0;
  /// Loads that one thread waits for in turn, which no number of multiprocessors shortens.
  double serial_loads = 0;
};

/// A device's peak rates, per second.
struct Rates {
  double instructions = 0;
  double f64_instructions = 0;
  double bytes = 0;
  double cycles = 0;
};

/// Of the current device.
Rates device_rates();

/// How many of `items` a launch may take and still end within `max_launch_ms`: all of them if that
/// is 0, and never less than one.
std::int64_t items_per_launch(double max_launch_ms, std::int64_t items, const Effort& each,
                              const Rates& rates = device_rates());

/// Calls `launch(first, count)` for consecutive parts of [0, items), none longer than `step`.
template <class Launch>
void for_each_launch(std::int64_t items, std::int64_t step, const Launch& launch) {
  for (std::int64_t first = 0; first < items; first += step) {
    launch(first, std::min(step, items - first));
  }
}

}  // namespace bench::cuda
