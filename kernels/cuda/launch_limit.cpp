#include "kernels/cuda/launch_limit.hpp"

#include "kernels/cuda/runtime.hpp"

namespace bench::cuda {
namespace {

/// Covers a kernel that runs well under the peak, a throttled clock and a partly filled last wave.
constexpr double kMargin = 3;
/// A load that misses every cache.
constexpr double kLoadCycles = 600;

double attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, current_device()), "reading the device's rates");
  return value;
}

Rates read_rates() {
  const cudaDeviceProp& device = properties();
  const bool narrow = device.major < 8 || (device.major == 8 && device.minor == 0);
  const double cycles = 1e3 * attribute(cudaDevAttrClockRate);
  const double instructions = cycles * device.multiProcessorCount * (narrow ? 64 : 128);
  const double transfers = 2e3 * attribute(cudaDevAttrMemoryClockRate);
  return {
      .instructions = instructions,
      .f64_instructions = instructions / attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio),
      // Cards that share the host's memory report no clock for it.
      .bytes = std::max(transfers * device.memoryBusWidth / 8, 25e9),
      .cycles = cycles,
  };
}

}  // namespace

Rates device_rates() {
  static const Rates rates = read_rates();
  return rates;
}

std::int64_t items_per_launch(double max_launch_ms, std::int64_t items, const Effort& each,
                              const Rates& rates) {
  const double seconds = std::max(
      {each.instructions / rates.instructions, each.f64_instructions / rates.f64_instructions,
       each.bytes / rates.bytes, each.serial_loads * kLoadCycles / rates.cycles});
  const double fit = max_launch_ms * 1e-3 / (kMargin * seconds);
  const bool limited = max_launch_ms > 0 && fit < static_cast<double>(items);
  return std::max<std::int64_t>(limited ? static_cast<std::int64_t>(fit) : items, 1);
}

}  // namespace bench::cuda
