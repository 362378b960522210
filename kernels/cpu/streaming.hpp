// For kernels that pass once over whole arrays.
#pragma once

#include <algorithm>
#include <cstdint>

namespace bench::cpu {

/// Asks for what lies 2 kB past `address`, valid or not. The hardware's prefetcher stops at the end
/// of each page.
inline void prefetch_ahead(const void* address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) + 2048));
}

/// Calls `body(begin, end)` for chunks of [0, count) that do not depend on `threads`. Where the
/// data fits in the caches, a thread gets the same chunks each time, and so finds them in its own.
/// Where it `streams`, threads take chunks as they become free, because some get less bandwidth.
template <class Body>
void for_each_chunk(std::int64_t count, int threads, bool streams, Body body) {
  constexpr std::int64_t kChunk = 1 << 14;
  const auto visit = [&](std::int64_t begin) { body(begin, std::min(count, begin + kChunk)); };
  if (streams) {
#pragma omp parallel for schedule(dynamic, 4) num_threads(threads)
    for (std::int64_t begin = 0; begin < count; begin += kChunk) visit(begin);
    return;
  }
#pragma omp parallel for schedule(static) num_threads(threads) if (count > kChunk)
  for (std::int64_t begin = 0; begin < count; begin += kChunk) visit(begin);
}

}  // namespace bench::cpu
