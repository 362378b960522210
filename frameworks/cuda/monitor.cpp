#include "frameworks/cuda/monitor.hpp"

#include <dlfcn.h>

#include <array>

#include "kernels/cuda/runtime.hpp"

namespace bench::cuda {
namespace {

// From nvml.h, which not every toolkit has.
constexpr int kMultiprocessorClock = 1;
constexpr std::array<std::pair<unsigned long long, const char*>, 6> kThrottleReasons{{
    {0x02, kClockSetting},
    {0x04, "power cap"},
    {0x08, "hardware slowdown"},
    {0x10, "sync boost"},
    {0x20 | 0x40, "temperature"},
    {0x80, "power brake"},
}};

/// Whether the function exists and succeeded.
template <class... Arguments>
bool call_nvml(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

}  // namespace

Monitor::Monitor() {
  // By its place on the bus, since NVML and CUDA number the GPUs differently.
  int number = 0;
  std::array<char, 32> place{};
  check(cudaGetDevice(&number), "finding the device");
  check(cudaDeviceGetPCIBusId(place.data(), place.size(), number), "finding the device");
  if (call_nvml("nvmlInit_v2")) call_nvml("nvmlDeviceGetHandleByPciBusId_v2", place.data(), &gpu_);
}

const std::optional<GpuState>& Monitor::read() {
  // Asking takes longer than a short call, and the clock changes more slowly than this.
  constexpr double kFreshS = 0.005;
  if (gpu_ == nullptr || (state_ && age_.seconds() < kFreshS)) return state_;
  unsigned megahertz = 0;
  if (!call_nvml("nvmlDeviceGetClockInfo", gpu_, kMultiprocessorClock, &megahertz)) {
    gpu_ = nullptr;
    return state_ = std::nullopt;
  }
  state_ = GpuState{.clock_hz = 1e6 * megahertz};
  unsigned long long reasons = 0;
  call_nvml("nvmlDeviceGetCurrentClocksThrottleReasons", gpu_, &reasons);
  for (const auto& [bits, name] : kThrottleReasons) {
    if ((reasons & bits) != 0) state_->throttle_reasons.emplace_back(name);
  }
  age_ = {};
  return state_;
}

}  // namespace bench::cuda
