// An NVIDIA GPU as a device: one stream, timed by events.

#include "harness/core/device.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frameworks/cuda/activity.hpp"
#include "frameworks/cuda/audit.hpp"
#include "frameworks/cuda/fingerprint.hpp"
#include "frameworks/cuda/monitor.hpp"
#include "frameworks/cuda/stream_hold.hpp"
#include "harness/core/error.hpp"
#include "harness/core/registry.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/core/text.hpp"
#include "kernels/cuda/runtime.hpp"

namespace bench::cuda {
namespace {

using Stream = std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>;
using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

/// A blocking stream, so that a launch on the default stream falls between its events too.
Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream), "making a stream");
  return {stream, cudaStreamDestroy};
}

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "making an event");
  return {event, cudaEventDestroy};
}

double seconds_to_drain_device() {
  const Stopwatch watch;
  check(cudaDeviceSynchronize(), "running the call");
  return watch.seconds();
}

class CudaDevice final : public Device {
 public:
  std::shared_ptr<std::byte> allocate(std::int64_t bytes) override { return allocate_bytes(bytes); }

  void upload(void* target, const void* host, std::int64_t bytes) override {
    transfer(target, host, bytes, cudaMemcpyHostToDevice);
  }
  void download(void* host, const void* source, std::int64_t bytes) override {
    transfer(host, source, bytes, cudaMemcpyDeviceToHost);
  }
  void fill(void* target, unsigned char byte, std::int64_t bytes) override {
    check(cudaMemsetAsync(target, byte, bytes, stream_.get()), "filling an array");
  }
  void copy(void* target, const void* source, std::int64_t bytes) override {
    check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToDevice, stream_.get()),
          "copying an array");
  }
  void evict(const std::vector<ArrayView>& /*arrays*/) override {
    evictor_.fill_bytes(0, stream_.get());
  }

  std::uint64_t fingerprint(const ArrayViews& arrays) override {
    return fingerprinter_.of(arrays, stream_.get());
  }

  void* stream() const override { return stream_.get(); }
  bool is_host() const override { return false; }
  bool has_watchdog() const override { return has_watchdog_; }

  Timing time(const Action& prepare, const Action& work, ClockMode mode) override {
    cudaStream_t stream = stream_.get();
    release_persisting_lines();
    if (mode == ClockMode::held) hold_.begin(stream);
    // Behind the hold, so that what another stream writes meanwhile is poisoned over.
    prepare();
    // Else the start of a call that another stream runs could hide behind the flush.
    if (mode != ClockMode::held) check(cudaStreamSynchronize(stream), "preparing the call");

    check(cudaEventRecord(start_.get(), stream), "starting the clock");
    const Stopwatch host;
    work();
    Timing timing{.host_seconds = host.seconds()};
    check(cudaGetLastError(), "launching a kernel");
    if (mode == ClockMode::drained) seconds_to_drain_device();
    check(cudaEventRecord(stop_.get(), stream), "running the call");
    hold_.release();
    check(cudaStreamSynchronize(stream), "running the call");
    const double busy = seconds_to_drain_device();
    timing.overrun_seconds = std::max(0.0, busy - seconds_to_drain_device());

    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "reading the clock");
    timing.seconds = 1e-3 * milliseconds;
    timing.held = mode == ClockMode::held && !hold_.lapsed();
    timing.gpu = monitor_.read();
    return timing;
  }

  void count_memory() override {
    try {
      count_allocations();
    } catch (const Unavailable&) {  // NOLINT(bugprone-empty-catch): audits give the reason.
    }
  }

  Audit audit(const Action& prepare, const Action& work, ClockMode mode,
              const ArrayViews& /*outputs*/) override {
    return audit_call(*this, prepare, work, mode);
  }

 private:
  void transfer(void* target, const void* source, std::int64_t bytes, cudaMemcpyKind direction) {
    // A library may have copied its result into our buffer on a stream of its own.
    check(cudaDeviceSynchronize(), "finishing earlier work");
    check(cudaMemcpyAsync(target, source, bytes, direction, stream_.get()), "copying an array");
    check(cudaStreamSynchronize(stream_.get()), "copying an array");
  }

  /// Lines that a kernel has marked as persisting would outlast the flush.
  static void release_persisting_lines() {
    if (properties().persistingL2CacheMaxSize == 0) return;
    // Where the GPU is shared through MIG or MPS there may be no such lines, and this may fail.
    if (cudaCtxResetPersistingL2Cache() != cudaSuccess) cudaGetLastError();
  }

  static bool read_watchdog() {
    int device = 0;
    int enabled = 0;
    check(cudaGetDevice(&device), "finding the device");
    check(cudaDeviceGetAttribute(&enabled, cudaDevAttrKernelExecTimeout, device),
          "asking about the watchdog");
    return enabled != 0;
  }

  Stream stream_ = make_stream();
  Event start_ = make_event();
  Event stop_ = make_event();
  StreamHold hold_;
  Fingerprinter fingerprinter_;
  Monitor monitor_;
  /// Writing it pushes all else out of the L2 cache.
  Buffer<std::byte> evictor_{2 * std::int64_t{properties().l2CacheSize}};
  bool has_watchdog_ = read_watchdog();
};

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// Gives the newest CUDA that the driver supports.
int require_gpu(int number) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  // Without this, CUDA would blame an old driver.
  if (driver == 0) throw Unavailable("no NVIDIA driver is installed");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw Unavailable(fmt::format("the driver supports CUDA {}, and this build needs {}",
                                  version_text(driver), version_text(CUDART_VERSION)));
  }
  if (status != cudaSuccess) throw Unavailable(cudaGetErrorString(status));
  if (number >= count) {
    throw Unavailable(fmt::format("there is no GPU {}; --device takes 0 to {}", number, count - 1));
  }
  return driver;
}

DeviceInfo describe(int number) {
  const int driver = require_gpu(number);
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, number), "reading the device's properties");
  const auto memory = static_cast<double>(gpu.totalGlobalMem);
  return {{{"gpu", gpu.name},
           {"gpu_memory", bytes_text(memory)},
           {"gpu_arch", fmt::format("sm_{}{}", gpu.major, gpu.minor)},
           {"cuda_driver", version_text(driver)}},
          memory};
}

std::unique_ptr<Device> open(int number) {
  require_gpu(number);
  if (const cudaError_t status = cudaSetDevice(number); status != cudaSuccess) {
    throw Unavailable(fmt::format("cannot open GPU {}: {}", number, cudaGetErrorString(status)));
  }
  return std::make_unique<CudaDevice>();
}

const Registration kCuda(DeviceKind{.name = "cuda", .describe = describe, .open = open});

}  // namespace
}  // namespace bench::cuda
