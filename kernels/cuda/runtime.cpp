#include "kernels/cuda/runtime.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>

#include "kernels/out_of_memory.hpp"

namespace bench::cuda {
namespace {

const char* advice(cudaError_t status) {
  switch (status) {
    case cudaErrorLaunchTimeout:
      return ". This GPU drives a display, so the system ends any launch that takes more than a "
             "few seconds. Split the work into shorter launches (built-ins do so under "
             "--max-launch-ms), or choose another GPU with --device";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      return ". The code was not compiled for this GPU and driver; see `bench doctor`";
    case cudaErrorIllegalAddress:
    case cudaErrorMisalignedAddress:
      return ". `bench check --sanitize` finds the line";
    default:
      return "";
  }
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Else the next launch would seem to fail in the same way.
  throw std::runtime_error(std::string("CUDA error while ") + doing + ": " +
                           cudaGetErrorString(status) + advice(status));
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "finding the device");
  return device;
}

const cudaDeviceProp& properties() {
  static std::mutex mutex;
  static std::map<int, cudaDeviceProp> known;  // Reading them takes a millisecond.
  const int device = current_device();
  const std::lock_guard lock(mutex);
  if (!known.contains(device)) {
    cudaDeviceProp read{};
    check(cudaGetDeviceProperties(&read, device), "reading the device's properties");
    known.emplace(device, read);
  }
  return known.at(device);
}

std::shared_ptr<std::byte> allocate_bytes(std::int64_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, std::max<std::int64_t>(bytes, 1));
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for free memory");
    throw OutOfMemory("needs " + megabytes_text(bytes) + " more GPU memory, and " +
                      megabytes_text(free) + " of " + megabytes_text(total) + " is free");
  }
  check(status, "allocating memory");
  return {static_cast<std::byte*>(memory), [](std::byte* unused) { cudaFree(unused); }};
}

Event::Event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  event_ = {event, cudaEventDestroy};
}

}  // namespace bench::cuda
