// Which CPUs a worker runs on.
#pragma once

#include <sys/types.h>

#include <vector>

namespace bench {

/// `count` of the CPUs that we may use, or all of them: idle ones first, and on different cores.
std::vector<int> quiet_cpus(int count);

/// Keeps the threads of a worker, and those that it starts later, to these CPUs.
void confine_threads(pid_t worker, const std::vector<int>& cpus);

/// The time that all its threads have had on a CPU, as of the last tick. 0 if that is not known.
double cpu_seconds_of(pid_t worker);

/// Whether an idle worker has done all its work so far on its first thread.
bool works_alone(pid_t worker);

/// Gives each thread of a worker one of `cpus`, so that two workers get the same CPUs and no two
/// threads queue for one. Does nothing unless it has as many threads, since we could not tell which
/// of them work. Says whether it did.
bool pin_threads(pid_t worker, const std::vector<int>& cpus);

}  // namespace bench
