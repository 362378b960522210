// An NVIDIA GPU as a device: one stream, timed by events, with the L2 cache flushed first.

#include "harness/core/device.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frameworks/cuda/runtime.hpp"
#include "frameworks/cuda/stream_hold.hpp"
#include "harness/core/error.hpp"
#include "harness/core/registry.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/core/text.hpp"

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
    copy(target, host, bytes, cudaMemcpyHostToDevice);
  }
  void download(void* host, const void* source, std::int64_t bytes) override {
    copy(host, source, bytes, cudaMemcpyDeviceToHost);
  }
  void fill(void* target, unsigned char byte, std::int64_t bytes) override {
    check(cudaMemsetAsync(target, byte, bytes, stream_.get()), "filling an array");
  }

  void* stream() const override { return stream_.get(); }
  bool is_host() const override { return false; }
  bool has_watchdog() const override { return has_watchdog_; }

  Timing time(const Action& prepare, const Action& work, Hold hold) override {
    cudaStream_t stream = stream_.get();
    if (hold == Hold::stream) hold_.begin(stream);
    if (hold == Hold::device) hold_.begin_on_whole_device(stream);
    // Behind the hold, so that what another stream writes meanwhile is poisoned over.
    prepare();
    evictor_.fill_bytes(0, stream);
    // Else the start of a call that another stream runs could hide behind the flush.
    if (hold == Hold::nothing) check(cudaStreamSynchronize(stream), "preparing the call");

    check(cudaEventRecord(start_.get(), stream), "starting the clock");
    work();
    check(cudaGetLastError(), "launching a kernel");
    check(cudaEventRecord(stop_.get(), stream), "running the call");
    hold_.release();
    check(cudaStreamSynchronize(stream), "running the call");
    const double busy = seconds_to_drain_device();
    const double idle = seconds_to_drain_device();

    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "reading the clock");
    return {.seconds = 1e-3 * milliseconds,
            .overrun_seconds = std::max(0.0, busy - idle),
            .held = hold != Hold::nothing && !hold_.lapsed()};
  }

 private:
  void copy(void* target, const void* source, std::int64_t bytes, cudaMemcpyKind direction) {
    // A library may have copied its result into our buffer on a stream of its own.
    check(cudaDeviceSynchronize(), "finishing earlier work");
    check(cudaMemcpyAsync(target, source, bytes, direction, stream_.get()), "copying an array");
    check(cudaStreamSynchronize(stream_.get()), "copying an array");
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
  /// Written before each call, which pushes all else out of the L2 cache.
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
