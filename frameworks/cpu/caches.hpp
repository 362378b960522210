#pragma once

namespace bench::cpu {

/// The data caches, of every level, of the CPUs that this process may use.
double cache_bytes();

/// Whether a kernel that touches this much should write past the caches. Its output would be
/// evicted before anyone read it, and an ordinary store first reads the line that it overwrites.
bool outgrows_caches(double bytes);

}  // namespace bench::cpu
