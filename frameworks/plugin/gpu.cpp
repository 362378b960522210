#include "frameworks/plugin/gpu.hpp"

#if BENCH_HAS_CUDA
#include "kernels/cuda/runtime.hpp"
#endif

namespace bench::gpu {

#if BENCH_HAS_CUDA

int current_device() {
  int number = 0;
  cuda::check(cudaGetDevice(&number), "asking which GPU is in use");
  return number;
}

void wait_for_device() { cuda::check(cudaDeviceSynchronize(), "finishing the plug-in's work"); }

void copy(void* target, const void* source, std::int64_t bytes, void* stream) {
  cuda::check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToDevice,
                              static_cast<cudaStream_t>(stream)),
              "copying a returned array");
}

std::shared_ptr<void> clone(const void* source, std::int64_t bytes, void* stream) {
  if (bytes == 0) return nullptr;
  auto* const queue = static_cast<cudaStream_t>(stream);
  void* target = nullptr;
  cuda::check(cudaMallocAsync(&target, bytes, queue), "making room for a copy");
  std::shared_ptr<void> owner(target, [queue](void* done) { cudaFreeAsync(done, queue); });
  cuda::check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToDevice, queue),
              "copying an array");
  return owner;
}

#else  // No GPU can be opened, so no plug-in gets as far as these.

int current_device() { return 0; }
void wait_for_device() {}
void copy(void* /*target*/, const void* /*source*/, std::int64_t /*bytes*/, void* /*stream*/) {}
std::shared_ptr<void> clone(const void* /*source*/, std::int64_t /*bytes*/, void* /*stream*/) {
  return nullptr;
}

#endif

}  // namespace bench::gpu
