#include "kernels/cpu/memory.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "kernels/math.hpp"
#include "kernels/out_of_memory.hpp"

namespace bench::cpu {

std::shared_ptr<std::byte> allocate_bytes(std::int64_t bytes) {
  constexpr std::int64_t kHugePage = 2 << 20;
  const bool is_large = bytes >= 2 * kHugePage;
  if (is_large && require_room != nullptr) require_room(bytes);
  const std::int64_t mapped =
      is_large ? round_up(bytes, kHugePage) : std::max<std::int64_t>(bytes, 1);
  void* const memory =
      mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    throw OutOfMemory("cannot map " + megabytes_text(bytes) + " of host memory");
  }
  if (is_large) madvise(memory, mapped, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), [mapped](std::byte* unused) { munmap(unused, mapped); }};
}

}  // namespace bench::cpu
