#include "frameworks/cpu/caches.hpp"

#include <fmt/core.h>
#include <sched.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <atomic>
#include <fstream>
#include <map>
#include <string>

namespace bench::cpu {
namespace {

/// For a system that does not say.
constexpr double kUsualCacheBytes = 32 << 20;

double read_cache_bytes() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::map<std::pair<int, std::string>, double> kibibytes_by_cache;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    for (int index = 0; CPU_ISSET(cpu, &allowed); ++index) {
      const std::string folder =
          fmt::format("/sys/devices/system/cpu/cpu{}/cache/index{}/", cpu, index);
      std::string type;
      std::string sharers;
      if (!(std::ifstream(folder + "type") >> type)) break;
      if (type == "Instruction") continue;
      std::ifstream(folder + "shared_cpu_list") >> sharers;
      std::ifstream(folder + "size") >> kibibytes_by_cache[{index, sharers}];
    }
  }
  double bytes = 0;
  for (const auto& [cache, kibibytes] : kibibytes_by_cache) bytes += 1024 * kibibytes;
  return bytes > 0 ? bytes : kUsualCacheBytes;
}

void flush_line(const char* line) {
#ifdef __x86_64__
  // The older instruction waits for each line in turn, which is many times slower.
  static const bool has_clflushopt = [] {
    unsigned unused = 0;
    unsigned features = 0;
    __get_cpuid_count(7, 0, &unused, &features, &unused, &unused);
    return (features & bit_CLFLUSHOPT) != 0;
  }();
  if (has_clflushopt) {
    asm volatile("clflushopt %0" : : "m"(*line) : "memory");
  } else {
    asm volatile("clflush %0" : : "m"(*line) : "memory");
  }
#else
  asm volatile("dc civac, %0" : : "r"(line) : "memory");
#endif
}

}  // namespace

void flush_from_caches(const void* start, std::int64_t bytes) {
  constexpr std::int64_t kLineBytes = 64;
  const auto* const first = static_cast<const char*>(start);
  for (std::int64_t offset = 0; offset < bytes; offset += kLineBytes) flush_line(first + offset);
  if (bytes > 0) flush_line(first + bytes - 1);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

double cache_bytes() {
  static const double kBytes = read_cache_bytes();
  return kBytes;
}

// The last level is shared, in a virtual machine with strangers.
bool outgrows_caches(double bytes) { return bytes > cache_bytes() / 2; }

}  // namespace bench::cpu
