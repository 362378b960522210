#include <cstdint>

#include "frameworks/cuda/stream_hold.hpp"
#include "kernels/cuda/runtime.hpp"

namespace bench::cuda {
namespace {

/// Time for a Python loop to queue hundreds of launches, and far below any watchdog's limit.
constexpr std::uint64_t kPatienceNs = 100'000'000;
/// Lets a kernel that went to another stream start before what waits behind the hold.
constexpr std::uint64_t kLingerNs = 20'000;

__device__ std::uint64_t now_ns() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void wait_for_release(volatile StreamHold::Flags* flags) {
  const std::uint64_t deadline = now_ns() + kPatienceNs;
  while (flags->released == 0 && flags->lapsed == 0) {
    if (now_ns() > deadline) flags->lapsed = 1;
  }
  for (const std::uint64_t end = now_ns() + kLingerNs; now_ns() < end;) {
  }
}

}  // namespace

StreamHold::StreamHold() {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, sizeof(Flags), cudaHostAllocMapped), "pinning the hold's flags");
  flags_ = static_cast<Flags*>(memory);
}

StreamHold::~StreamHold() { cudaFreeHost(const_cast<Flags*>(flags_)); }

void StreamHold::begin(cudaStream_t stream) {
  flags_->released = 0;
  flags_->lapsed = 0;
  wait_for_release<<<1, 1, 0, stream>>>(flags_);
  check(cudaGetLastError(), "holding the stream");
}

void StreamHold::release() { flags_->released = 1; }

bool StreamHold::lapsed() const { return flags_->lapsed != 0; }

}  // namespace bench::cuda
