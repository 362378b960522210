#include "harness/gate/placement.hpp"

#include <sched.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace bench {
namespace {

std::filesystem::path folder_of(pid_t worker) { return "/proc/" + std::to_string(worker); }

std::vector<pid_t> threads_of(pid_t worker) {
  std::vector<pid_t> threads;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(folder_of(worker) / "task", gone)) {
    threads.push_back(std::stoi(entry.path().filename()));
  }
  std::ranges::sort(threads);
  return threads;
}

std::vector<int> allowed_cpus_from(int first_cpu) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> cpus;
  for (int step = 0; step < CPU_SETSIZE; ++step) {
    const int cpu = (first_cpu + step) % CPU_SETSIZE;
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace

bool works_alone(pid_t worker) {
  // Threads that were started for one call have ended, but the process's clock remembers them.
  clockid_t clock{};
  timespec all{};
  if (clock_getcpuclockid(worker, &clock) != 0 || clock_gettime(clock, &all) != 0) return false;
  double first_thread_ns = 0;
  std::ifstream(folder_of(worker) / "schedstat") >> first_thread_ns;
  // It may still be on its way to sleep, in which case the two clocks differ a little.
  constexpr double kSlackNs = 100e3;
  return threads_of(worker).size() == 1 &&
         first_thread_ns + kSlackNs >= 1e9 * all.tv_sec + all.tv_nsec;
}

void pin_threads(pid_t worker, int threads, int first_cpu) {
  const std::vector<pid_t> found = threads_of(worker);
  const std::vector<int> cpus = allowed_cpus_from(std::max(first_cpu, 0));
  if (std::ssize(found) != threads || found.size() > cpus.size()) return;
  for (std::size_t i = 0; i < found.size(); ++i) {
    cpu_set_t only{};
    CPU_SET(cpus[i], &only);
    sched_setaffinity(found[i], sizeof only, &only);
  }
}

}  // namespace bench
