#include "frameworks/cpu/memory.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "harness/core/error.hpp"
#include "harness/core/host.hpp"
#include "harness/core/math.hpp"
#include "harness/core/text.hpp"

namespace bench::cpu {

std::shared_ptr<std::byte> allocate_bytes(std::int64_t bytes) {
  constexpr std::int64_t kHugePage = 2 << 20;
  const bool is_large = bytes >= 2 * kHugePage;
  // The kernel lends more than it has, and kills the process that then touches it.
  if (is_large) require_host_memory(bytes, "a buffer");
  const std::int64_t mapped =
      is_large ? round_up(bytes, kHugePage) : std::max<std::int64_t>(bytes, 1);
  void* const memory =
      mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw Unsupported("cannot map " + bytes_text(bytes) + " of host memory");
  if (is_large) madvise(memory, mapped, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), [mapped](std::byte* unused) { munmap(unused, mapped); }};
}

}  // namespace bench::cpu
