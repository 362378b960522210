// What Linux has counted of this process so far. A figure that it does not keep reads as 0.
#pragma once

namespace bench::cpu {

/// The time that the calling thread has been ready to run, but without a CPU.
double own_queued_seconds();
/// The same, summed over the other threads that are alive.
double other_threads_queued_seconds();

/// Resident memory that is the process's own: not its code, nor the arrays shared with the driver.
double held_memory_bytes();
/// The most of that since `forget_peak_memory`, which says whether it could.
double peak_memory_bytes();
bool forget_peak_memory();

}  // namespace bench::cpu
