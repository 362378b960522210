#include "frameworks/cpu/caches.hpp"

#include <fmt/core.h>
#include <sched.h>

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

}  // namespace

double cache_bytes() {
  static const double kBytes = read_cache_bytes();
  return kBytes;
}

// The last level is shared, in a virtual machine with strangers.
bool outgrows_caches(double bytes) { return bytes > cache_bytes() / 2; }

}  // namespace bench::cpu
