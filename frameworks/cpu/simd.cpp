#include "frameworks/cpu/simd.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "harness/core/error.hpp"

namespace bench::cpu {
namespace {

constexpr std::array<std::string_view, 4> kNames = {"baseline", "avx2", "avx512", "avx512-vnni"};

Simd detect_widest() {
  const std::int64_t targets = hwy::SupportedTargets();
  if ((targets & HWY_AVX2) == 0) return Simd::baseline;
  if ((targets & HWY_AVX3) == 0) return Simd::avx2;
#if HWY_ARCH_X86
  if (__builtin_cpu_supports("avx512vnni")) return Simd::avx512_vnni;
#endif
  return Simd::avx512;
}

Simd widest() {
  static const Simd kWidest = detect_widest();  // CPUID is slow in a virtual machine.
  return kWidest;
}

}  // namespace

std::string_view simd_name(Simd simd) { return kNames.at(static_cast<std::size_t>(simd)); }

std::vector<Simd> available_simd() {
  std::vector<Simd> sets;
  for (int set = 0; set <= static_cast<int>(widest()); ++set) sets.push_back(Simd{set});
  return sets;
}

Simd simd_in_use() {
  const char* const cap = std::getenv("BENCH_SIMD");
  if (cap == nullptr || *cap == '\0') return widest();
  const auto* const name = std::ranges::find(kNames, cap);
  if (name == kNames.end()) {
    throw unknown_name("BENCH_SIMD instruction set", cap, {kNames.begin(), kNames.end()});
  }
  return std::min(widest(), static_cast<Simd>(name - kNames.begin()));
}

}  // namespace bench::cpu
