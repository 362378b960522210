#include "harness/measure/placement.hpp"

#include <sched.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <thread>

#include "harness/core/text.hpp"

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

/// Whether it has a child, or has waited for one, whose page faults then count as its children's.
bool has_had_children(pid_t worker) {
  std::ifstream living(folder_of(worker) / "task" / std::to_string(worker) / "children");
  if (pid_t child = 0; living >> child) return true;
  std::string status;
  std::getline(std::ifstream(folder_of(worker) / "stat"), status);
  // Counted from after the program's name, which may hold spaces.
  constexpr std::size_t kChildFaultsField = 9;
  const std::vector<std::string> fields = split(status.substr(status.rfind(')') + 1), ' ');
  return fields.size() > kChildFaultsField && fields[kChildFaultsField] != "0";
}

/// From the one that we are on, which the scheduler has just found free.
std::vector<int> allowed_cpus() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> cpus;
  const int first_cpu = std::max(sched_getcpu(), 0);
  for (int step = 0; step < CPU_SETSIZE; ++step) {
    const int cpu = (first_cpu + step) % CPU_SETSIZE;
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  return cpus;
}

/// By CPU, in hundredths of a second.
std::map<int, long> idle_ticks() {
  std::map<int, long> ticks;
  std::ifstream stat("/proc/stat");
  for (std::string line; std::getline(stat, line) && line.starts_with("cpu");) {
    if (line.starts_with("cpu ")) continue;  // The sum of the others.
    int cpu = 0;
    long busy = 0;
    long idle = 0;
    std::istringstream(line.substr(3)) >> cpu >> busy >> busy >> busy >> idle;
    ticks[cpu] = idle;
  }
  return ticks;
}

/// The same for the hardware threads of one core.
std::string core_of(int cpu) {
  std::string siblings = std::to_string(cpu);
  std::ifstream("/sys/devices/system/cpu/cpu" + siblings + "/topology/thread_siblings_list") >>
      siblings;
  return siblings;
}

void set_affinity(pid_t thread, const std::vector<int>& cpus) {
  cpu_set_t set{};
  for (const int cpu : cpus) CPU_SET(cpu, &set);
  sched_setaffinity(thread, sizeof set, &set);
}

}  // namespace

std::vector<int> quiet_cpus(int count) {
  std::vector<int> cpus = allowed_cpus();
  if (count >= std::ssize(cpus)) return cpus;
  std::map<int, long> before = idle_ticks();
  std::this_thread::sleep_for(std::chrono::milliseconds(12));
  std::map<int, long> after = idle_ticks();

  // A core counts as taken once a stranger, or a CPU earlier in the list, is on it.
  std::set<std::string> taken;
  for (const auto& [cpu, ticks] : after) {
    if (ticks == before[cpu]) taken.insert(core_of(cpu));
  }
  std::map<int, int> crowding;
  for (const int cpu : cpus) {
    const bool is_busy = after[cpu] == before[cpu];
    crowding[cpu] = is_busy ? 2 : (taken.insert(core_of(cpu)).second ? 0 : 1);
  }
  std::ranges::stable_sort(cpus, {}, [&](int cpu) { return crowding[cpu]; });
  cpus.resize(count);
  return cpus;
}

void confine_threads(pid_t worker, const std::vector<int>& cpus) {
  for (const pid_t thread : threads_of(worker)) set_affinity(thread, cpus);
}

double cpu_seconds_of(pid_t worker) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(worker, &clock) != 0 || clock_gettime(clock, &time) != 0) return 0;
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

bool works_alone(pid_t worker) {
  // Threads that were started for one call have ended, but the process's clock remembers them.
  const double all_ns = 1e9 * cpu_seconds_of(worker);
  double first_thread_ns = 0;
  std::ifstream(folder_of(worker) / "schedstat") >> first_thread_ns;
  // It may still be on its way to sleep, in which case the two clocks differ a little.
  constexpr double kSlackNs = 100e3;
  return threads_of(worker).size() == 1 && !has_had_children(worker) && all_ns > 0 &&
         first_thread_ns + kSlackNs >= all_ns;
}

bool pin_threads(pid_t worker, const std::vector<int>& cpus) {
  const std::vector<pid_t> threads = threads_of(worker);
  if (threads.size() != cpus.size()) return false;
  for (std::size_t i = 0; i < threads.size(); ++i) set_affinity(threads[i], {cpus[i]});
  return true;
}

}  // namespace bench
