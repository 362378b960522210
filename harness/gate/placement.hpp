#pragma once

#include <sys/types.h>

namespace bench {

/// Whether an idle worker has done all its work so far on its first thread.
bool works_alone(pid_t worker);

/// Gives each thread of a worker a CPU of its own, counting from `first_cpu`, so that two workers
/// get the same CPUs and no two threads queue for one. Does nothing unless it has exactly
/// `threads`, since we could not tell which of them work.
void pin_threads(pid_t worker, int threads, int first_cpu);

}  // namespace bench
