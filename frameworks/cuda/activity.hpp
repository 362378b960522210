// The GPU's own record of what ran on it. CUPTI watches the driver, so it sees a Python library's
// kernels as it does ours. It is opened at run time, because bench must start where it is missing.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace bench::cuda {

/// A kernel, a copy or a fill.
struct Activity {
  bool is_kernel = false;
  /// A kernel's symbol; else "fill", "host_to_device" and so on.
  std::string name;
  /// Unique in the process.
  std::uint32_t stream = 0;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  /// What was copied or filled; for a kernel, the shared memory of a block.
  std::uint64_t bytes = 0;

  std::array<int, 3> grid{};
  std::array<int, 3> block{};
  int registers = 0;
  double occupancy = 0;
};

struct ActivityRecord {
  /// In the order in which they started.
  std::vector<Activity> activities;
  /// The most device memory that was held, of what was allocated since `count_allocations`.
  std::optional<double> peak_memory_bytes;
};

/// Starts the count afresh. Throws Unavailable.
void count_allocations();

/// Records all that the process does on the GPU while it lives.
class ActivityRecorder {
 public:
  /// Throws Unavailable, with the reason.
  ActivityRecorder();
  ActivityRecorder(const ActivityRecorder&) = delete;
  ActivityRecorder& operator=(const ActivityRecorder&) = delete;
  ~ActivityRecorder();

  /// Waits for the device, and gives what has been recorded since the last call.
  ActivityRecord take();
};

}  // namespace bench::cuda
