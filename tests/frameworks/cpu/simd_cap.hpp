#pragma once

#include <cstdlib>
#include <string>

#include "kernels/cpu/simd.hpp"

namespace bench::cpu {

/// Sets BENCH_SIMD while it lives: `for (Simd simd : available_simd()) { SimdCap cap(simd); ... }`.
class SimdCap {
 public:
  explicit SimdCap(const std::string& name) { setenv("BENCH_SIMD", name.c_str(), 1); }
  explicit SimdCap(Simd simd) : SimdCap(std::string(simd_name(simd))) {}
  SimdCap(const SimdCap&) = delete;
  SimdCap& operator=(const SimdCap&) = delete;
  ~SimdCap() { unsetenv("BENCH_SIMD"); }
};

}  // namespace bench::cpu
