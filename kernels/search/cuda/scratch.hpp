#pragma once

#include <cstdint>
#include <vector>

#include "kernels/cuda/runtime.hpp"

namespace bench::search::gpu {

/// Uninitialised device memory that outlives a plan, so that an index which meets searches of
/// varying sizes soon stops allocating.
class Scratch {
 public:
  /// Lasts until `rewind`. Throws OutOfMemory.
  template <class T>
  T* take(std::int64_t count) {
    if (taken_ == buffers_.size()) buffers_.emplace_back();
    cuda::Buffer<std::byte>& buffer = buffers_[taken_++];
    const auto bytes = count * static_cast<std::int64_t>(sizeof(T));
    if (buffer.size() < bytes) {
      buffer = {};
      buffer = cuda::Buffer<std::byte>(bytes);
    }
    return reinterpret_cast<T*>(buffer.data());
  }

  void rewind() { taken_ = 0; }

 private:
  std::vector<cuda::Buffer<std::byte>> buffers_;
  std::size_t taken_ = 0;
};

}  // namespace bench::search::gpu
