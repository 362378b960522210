// The types that arrays can hold. All that bench knows of one is its row in kTypes.
#pragma once

#include <array>
#include <cfloat>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace bench {

// clang-format off
enum class DType {
  i8, u8, i16, u16, i32, u32, i64, u64, f32, f64,  // Those that C++ has; see with_type.
  f16, bf16, f8e4m3, f8e5m2, boolean, c64, c128
};
// clang-format on

struct TypeInfo {
  enum class Kind { sint, uint, real, complex, boolean };

  std::string_view name;
  /// As NumPy, ml_dtypes and PyTorch all name it.
  std::string_view numpy_name;
  int bits;
  Kind kind;
  /// DLDataTypeCode, as of DLPack 1.1.
  std::uint8_t dlpack_code;
  /// Every byte of an output holds this before a call. It spells a huge negative number, or, where
  /// the range is too small for one, a NaN that arithmetic does not make. An ordinary NaN would be
  /// a right answer wherever NaN is expected.
  unsigned char poison;
  /// False where the type has no spare pattern, so that its poison may be an answer too.
  bool poison_is_distinct;

  /// The rest describe floats, and each part of a complex number. They are 0 for other types.
  /// The largest relative error of one rounding.
  double roundoff = 0;
  double smallest_normal = 0;
  double largest = 0;
};

/// In the order of DType.
inline constexpr std::array<TypeInfo, 17> kTypes = [] {
  using Kind = TypeInfo::Kind;
  // clang-format off
  return std::array<TypeInfo, 17>{{
      {"i8",     "int8",          8,   Kind::sint,    0,  0xFE, false},
      {"u8",     "uint8",         8,   Kind::uint,    1,  0xFE, false},
      {"i16",    "int16",         16,  Kind::sint,    0,  0xFE, false},
      {"u16",    "uint16",        16,  Kind::uint,    1,  0xFE, false},
      {"i32",    "int32",         32,  Kind::sint,    0,  0xFE, true},
      {"u32",    "uint32",        32,  Kind::uint,    1,  0xFE, true},
      {"i64",    "int64",         64,  Kind::sint,    0,  0xFE, true},
      {"u64",    "uint64",        64,  Kind::uint,    1,  0xFE, true},
      {"f32",    "float32",       32,  Kind::real,    2,  0xFE, true,  0x1p-24, FLT_MIN, FLT_MAX},
      {"f64",    "float64",       64,  Kind::real,    2,  0xFE, true,  0x1p-53, DBL_MIN, DBL_MAX},
      {"f16",    "float16",       16,  Kind::real,    2,  0xFE, true,  0x1p-11, 0x1p-14, 65504},
      {"bf16",   "bfloat16",      16,  Kind::real,    4,  0xFE, true,  0x1p-8,  FLT_MIN, 0x1.FEp127},
      {"f8e4m3", "float8_e4m3fn", 8,   Kind::real,    10, 0xFF, false, 0x1p-4,  0x1p-6,  448},
      {"f8e5m2", "float8_e5m2",   8,   Kind::real,    12, 0xFD, true,  0x1p-3,  0x1p-14, 57344},
      {"bool",   "bool",          8,   Kind::boolean, 6,  0xFE, true},
      {"c64",    "complex64",     64,  Kind::complex, 5,  0xFE, true,  0x1p-24, FLT_MIN, FLT_MAX},
      {"c128",   "complex128",    128, Kind::complex, 5,  0xFE, true,  0x1p-53, DBL_MIN, DBL_MAX},
  }};
  // clang-format on
}();

constexpr TypeInfo info_of(DType dtype) { return kTypes[static_cast<std::size_t>(dtype)]; }

constexpr std::int64_t size_of(DType dtype) { return info_of(dtype).bits / 8; }
constexpr double unit_roundoff(DType dtype) { return info_of(dtype).roundoff; }
constexpr unsigned char poison_byte(DType dtype) { return info_of(dtype).poison; }

/// A real float of any width.
constexpr bool is_float(DType dtype) { return info_of(dtype).kind == TypeInfo::Kind::real; }
constexpr bool is_complex(DType dtype) { return info_of(dtype).kind == TypeInfo::Kind::complex; }
constexpr bool is_integer(DType dtype) {
  return info_of(dtype).kind == TypeInfo::Kind::sint || info_of(dtype).kind == TypeInfo::Kind::uint;
}
/// Whether with_type takes it.
constexpr bool is_native(DType dtype) { return dtype <= DType::f64; }

/// f32 for c64 and f64 for c128. Any other type is its own part.
constexpr DType part_type(DType dtype) {
  return dtype == DType::c64 ? DType::f32 : dtype == DType::c128 ? DType::f64 : dtype;
}

/// "f32", "i64".
std::string to_string(DType dtype);

/// Reads what to_string writes, or NumPy's name ("float32"). Throws UsageError.
DType parse_dtype(std::string_view name);

/// Widens `count` elements of any type but a complex one. That is exact except for integers beyond
/// 2^53. A bool gives its byte, so that poison is neither false nor true.
void to_doubles(DType dtype, const void* source, std::int64_t count, double* target);

/// The reverse. Floats round to nearest even, and overflow to infinity (f8e4m3 has none, and gives
/// NaN). Values for an integer type must be within its range.
void from_doubles(DType dtype, const double* source, std::int64_t count, void* target);

/// The value of `dtype`, or of its part, that from_doubles makes of `value`.
double rounded_to(DType dtype, double value);

/// Whether `value` is within a float type's range (NaN and infinities are, where it has them), or
/// is exactly a value of any other type. Long double holds every 64-bit integer.
bool can_hold(DType dtype, long double value);

/// Calls `body.template operator()<T>()` with the C++ type of a native `dtype`:
/// `[&]<class T>() {...}`. Code for all types goes through to_doubles, and is compiled once.
template <class Body>
constexpr decltype(auto) with_type(DType dtype, Body&& body) {
  // clang-format off
  switch (dtype) {
    case DType::i8:  return body.template operator()<std::int8_t>();
    case DType::u8:  return body.template operator()<std::uint8_t>();
    case DType::i16: return body.template operator()<std::int16_t>();
    case DType::u16: return body.template operator()<std::uint16_t>();
    case DType::i32: return body.template operator()<std::int32_t>();
    case DType::u32: return body.template operator()<std::uint32_t>();
    case DType::i64: return body.template operator()<std::int64_t>();
    case DType::u64: return body.template operator()<std::uint64_t>();
    case DType::f32: return body.template operator()<float>();
    case DType::f64: return body.template operator()<double>();
    default: throw std::logic_error("C++ has no type for " + to_string(dtype));
  }
  // clang-format on
}

/// As with_type, for code that exists for float and double alone.
template <class Body>
decltype(auto) with_float_type(DType dtype, Body&& body) {
  if (dtype == DType::f32) return body.template operator()<float>();
  if (dtype == DType::f64) return body.template operator()<double>();
  throw std::logic_error(to_string(dtype) + " is neither f32 nor f64");
}

template <class T>
consteval DType dtype_of() {
  for (auto dtype = DType::i8; is_native(dtype); dtype = DType{static_cast<int>(dtype) + 1}) {
    if (with_type(dtype, [&]<class U>() { return std::is_same_v<U, std::remove_cv_t<T>>; })) {
      return dtype;
    }
  }
  throw std::logic_error("no DType for this type");
}

}  // namespace bench
