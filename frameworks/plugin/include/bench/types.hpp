// The C++ and CUDA types that stand for the elements of bench's arrays.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include "plugin.h"

#ifdef __CUDACC__
// Declared only, so that a plug-in pays for no header that it does not use.
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
#endif

namespace bench::plugin {

/// A float that C++ lacks, for the CPU. It converts to and from float, which does the arithmetic.
template <class Bits, int kExponentBits>
struct NarrowFloat {
  static constexpr int kFractionBits = 8 * sizeof(Bits) - 1 - kExponentBits;

  NarrowFloat() = default;
  NarrowFloat(float value)
      : bits(static_cast<Bits>(bench_narrow(value, kExponentBits, kFractionBits))) {}
  operator float() const { return bench_widen(bits, kExponentBits, kFractionBits); }

  Bits bits;
};

using Float16 = NarrowFloat<std::uint16_t, 5>;
using BFloat16 = NarrowFloat<std::uint16_t, 8>;
using Float8E4M3 = NarrowFloat<std::uint8_t, 4>;
using Float8E5M2 = NarrowFloat<std::uint8_t, 5>;

namespace detail {

constexpr int kNoType = -1;

/// std::complex, and its namesakes in libcu++ and Thrust.
template <class T, class = void>
inline constexpr bool kIsComplex = false;
template <class T>
inline constexpr bool kIsComplex<T, std::void_t<decltype(std::declval<T>().imag())>> = true;

template <class T>
inline constexpr int kTypeCode = kIsComplex<T>                 ? int{BENCH_COMPLEX}
                                 : std::is_floating_point_v<T> ? int{BENCH_FLOAT}
                                 : std::is_signed_v<T>         ? int{BENCH_INT}
                                 : std::is_unsigned_v<T>       ? int{BENCH_UINT}
                                                               : kNoType;
// clang-format off
template <> inline constexpr int kTypeCode<bool> = BENCH_BOOL;
template <> inline constexpr int kTypeCode<Float16> = BENCH_FLOAT;
template <> inline constexpr int kTypeCode<BFloat16> = BENCH_BFLOAT;
template <> inline constexpr int kTypeCode<Float8E4M3> = BENCH_F8E4M3;
template <> inline constexpr int kTypeCode<Float8E5M2> = BENCH_F8E5M2;
#ifdef __CUDACC__
template <> inline constexpr int kTypeCode<::__half> = BENCH_FLOAT;
template <> inline constexpr int kTypeCode<::__nv_bfloat16> = BENCH_BFLOAT;
template <> inline constexpr int kTypeCode<::__nv_fp8_e4m3> = BENCH_F8E4M3;
template <> inline constexpr int kTypeCode<::__nv_fp8_e5m2> = BENCH_F8E5M2;
template <> inline constexpr int kTypeCode<::float2> = BENCH_COMPLEX;   // cuFloatComplex
template <> inline constexpr int kTypeCode<::double2> = BENCH_COMPLEX;  // cuDoubleComplex
#elif defined(__FLT16_MAX__) && (defined(__x86_64__) || defined(__clang__))
template <> inline constexpr int kTypeCode<_Float16> = BENCH_FLOAT;
#endif
// clang-format on

}  // namespace detail

template <class T>
constexpr DLDataType data_type() {
  constexpr int kCode = detail::kTypeCode<std::remove_cv_t<T>>;
  static_assert(kCode != detail::kNoType, "arrays hold integers, floats, bools or complex numbers");
  return {kCode, 8 * sizeof(T), 1};
}

/// As configs name it: "bf16".
inline std::string type_name(DLDataType type) {
  const std::string bits = std::to_string(type.bits);
  // clang-format off
  switch (type.code) {
    case BENCH_INT:     return "i" + bits;
    case BENCH_UINT:    return "u" + bits;
    case BENCH_BFLOAT:  return "bf" + bits;
    case BENCH_COMPLEX: return "c" + bits;
    case BENCH_BOOL:    return "bool";
    case BENCH_F8E4M3:  return "f8e4m3";
    case BENCH_F8E5M2:  return "f8e5m2";
    default:            return "f" + bits;
  }
  // clang-format on
}

}  // namespace bench::plugin
