#include "harness/core/dtype.hpp"

#include <array>

#include "harness/core/error.hpp"

namespace bench {
namespace {

constexpr std::array kNames{"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"};
constexpr std::array kNumpyNames{"int8",   "uint8", "int16",  "uint16",  "int32",
                                 "uint32", "int64", "uint64", "float32", "float64"};

}  // namespace

std::string to_string(DType dtype) { return kNames.at(static_cast<std::size_t>(dtype)); }

DType parse_dtype(std::string_view name) {
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (name == kNames[i] || name == kNumpyNames[i]) return static_cast<DType>(i);
  }
  throw unknown_name("type", name, {kNames.begin(), kNames.end()});
}

}  // namespace bench
