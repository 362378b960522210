#include "frameworks/cuda/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "harness/core/error.hpp"
#include "harness/core/text.hpp"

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
  throw std::runtime_error(
      fmt::format("CUDA error while {}: {}{}", doing, cudaGetErrorString(status), advice(status)));
}

const cudaDeviceProp& properties() {
  // A worker uses one device for life.
  static const cudaDeviceProp current = [] {
    int device = 0;
    cudaDeviceProp read{};
    check(cudaGetDevice(&device), "finding the device");
    check(cudaGetDeviceProperties(&read, device), "reading the device's properties");
    return read;
  }();
  return current;
}

std::shared_ptr<std::byte> allocate_bytes(std::int64_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, std::max<std::int64_t>(bytes, 1));
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for free memory");
    throw Unsupported(fmt::format("needs {} more GPU memory, and {} of {} is free",
                                  bytes_text(bytes), bytes_text(free), bytes_text(total)));
  }
  check(status, "allocating memory");
  return {static_cast<std::byte*>(memory), [](std::byte* unused) { cudaFree(unused); }};
}

}  // namespace bench::cuda
