#pragma once

#include <optional>

#include "harness/core/device.hpp"
#include "harness/core/stopwatch.hpp"

namespace bench::cuda {

/// Reads the current GPU's clock and throttle reasons through NVML, which comes with the driver.
class Monitor {
 public:
  Monitor();

  /// Empty where NVML is missing or does not know them. At most a few milliseconds old.
  const std::optional<GpuState>& read();

 private:
  void* gpu_ = nullptr;
  std::optional<GpuState> state_;
  Stopwatch age_;
};

}  // namespace bench::cuda
