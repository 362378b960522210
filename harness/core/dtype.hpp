#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace bench {

enum class DType { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

/// "f32", "i64".
std::string to_string(DType dtype);

/// Reads what to_string writes, or NumPy's name ("float32"). Throws UsageError.
DType parse_dtype(std::string_view name);

constexpr bool is_float(DType dtype) { return dtype == DType::f32 || dtype == DType::f64; }

/// Calls `body.template operator()<T>()` with the C++ type of `dtype`: `[&]<class T>() {...}`.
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
    case DType::f64: break;
  }
  // clang-format on
  return body.template operator()<double>();
}

/// As with_type, for code that exists for float and double alone.
template <class Body>
decltype(auto) with_float_type(DType dtype, Body&& body) {
  if (!is_float(dtype)) throw std::logic_error(to_string(dtype) + " is not a float type");
  if (dtype == DType::f32) return body.template operator()<float>();
  return body.template operator()<double>();
}

constexpr std::int64_t size_of(DType dtype) {
  return with_type(dtype, [&]<class T>() { return std::int64_t{sizeof(T)}; });
}

template <class T>
consteval DType dtype_of() {
  for (int number = 0; number <= static_cast<int>(DType::f64); ++number) {
    const auto dtype = static_cast<DType>(number);
    if (with_type(dtype, [&]<class U>() { return std::is_same_v<U, std::remove_cv_t<T>>; })) {
      return dtype;
    }
  }
  throw std::logic_error("no DType for this type");
}

/// The largest relative error of one rounding: 2^-24 or 2^-53.
constexpr double unit_roundoff(DType dtype) { return dtype == DType::f32 ? 0x1p-24 : 0x1p-53; }

}  // namespace bench
