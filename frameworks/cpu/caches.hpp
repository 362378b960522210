#pragma once

#include <cstdint>

namespace bench::cpu {

/// The data caches, of every level, of the CPUs that this process may use.
double cache_bytes();

/// Whether a kernel that touches this much should write past the caches. Its output would be
/// evicted before anyone read it, and an ordinary store first reads the line that it overwrites.
bool outgrows_caches(double bytes);

/// Takes this memory out of the caches of every core.
void flush_from_caches(const void* start, std::int64_t bytes);

}  // namespace bench::cpu
