#pragma once

#include <cstdint>
#include <memory>

namespace bench::cpu {

/// Page-aligned, and on huge pages where it is large, as NumPy's arrays are. Throws OutOfMemory
/// if it does not fit.
std::shared_ptr<std::byte> allocate_bytes(std::int64_t bytes);

/// Linux lends more memory than it has, and kills the process that then touches it. A program that
/// knows its limits can set this to throw instead; it is asked before each large allocation.
inline void (*require_room)(double bytes) = nullptr;

/// Zeroed scratch memory. A page goes to the NUMA node of the thread that first touches it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::int64_t count)
      : memory_(allocate_bytes(count * std::int64_t{sizeof(T)})), count_(count) {}

  T* data() const { return reinterpret_cast<T*>(memory_.get()); }
  std::int64_t size() const { return count_; }
  T& operator[](std::int64_t index) const { return data()[index]; }

 private:
  std::shared_ptr<std::byte> memory_;
  std::int64_t count_ = 0;
};

}  // namespace bench::cpu
