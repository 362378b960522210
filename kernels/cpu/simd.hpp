#pragma once

// The instruction sets that CPU kernels are compiled for, and the choice among them at run time.
// A file with SIMD code includes this before any Highway header:
//
//   #include "kernels/cpu/simd.hpp"
//   #undef HWY_TARGET_INCLUDE
//   #define HWY_TARGET_INCLUDE "this/file.cpp"
//   #include <hwy/foreach_target.h>
//   #include <hwy/highway.h>
//
// and calls `BENCH_SIMD_DISPATCH(function<T>)(...)` for a function in its HWY_NAMESPACE.

#include <string_view>
#include <vector>

// Every target is one more compilation of every kernel.
#define HWY_DISABLED_TARGETS (~(HWY_BASELINE_TARGETS | HWY_AVX2 | HWY_AVX3))

namespace bench::cpu {

/// Each includes those before it. `baseline` is what the compiler assumes of every CPU.
/// The last two run the `avx512` version of a function, which may ask whether they are in use.
enum class Simd { baseline, avx2, avx512, avx512_vnni, amx };

/// As BENCH_SIMD spells it.
std::string_view simd_name(Simd simd);

/// The sets that this CPU has, narrowest first.
std::vector<Simd> available_simd();

/// The widest available set that the environment variable BENCH_SIMD allows. Throws
/// std::invalid_argument if it names no set.
Simd simd_in_use();

/// A version is null where it was not compiled.
template <class Function>
Function* choose_version(Function* baseline, decltype(baseline) avx2, decltype(baseline) avx512) {
  const Simd simd = simd_in_use();
  if (avx512 != nullptr && simd >= Simd::avx512) return avx512;
  if (avx2 != nullptr && simd >= Simd::avx2) return avx2;
  return baseline;
}

}  // namespace bench::cpu

/// A pointer to the version of a function for the set in use. Unlike Highway's own dispatch, it
/// takes templates and may be kept. It reads the environment, so keep it out of loops.
#define BENCH_SIMD_DISPATCH(function)                                                     \
  ::bench::cpu::choose_version(&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), \
                               HWY_CHOOSE_AVX3(function))
