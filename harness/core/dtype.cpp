#include "harness/core/dtype.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "harness/core/error.hpp"

namespace bench {
namespace {

/// A float of 8 or 16 bits. Below the sign bit, codes count up through the magnitudes: first the
/// subnormal numbers, then 2^fraction_bits codes for each power of two.
class NarrowFloat {
 public:
  explicit NarrowFloat(DType dtype)
      : sign_(1U << (info_of(dtype).bits - 1)),
        fraction_bits_(-std::ilogb(unit_roundoff(dtype)) - 1),
        least_exponent_(std::ilogb(info_of(dtype).smallest_normal)),
        subnormal_step_(2 * unit_roundoff(dtype) * info_of(dtype).smallest_normal),
        overflow_(magnitude_code(info_of(dtype).largest) + 1) {}

  /// The last code is NaN. In f8e4m3 it directly follows the largest number.
  bool has_infinity() const { return overflow_ != sign_ - 1; }

  unsigned encode(double value) const {
    if (std::isnan(value)) return sign_ - 1;
    return (std::signbit(value) ? sign_ : 0) | std::min(magnitude_code(std::abs(value)), overflow_);
  }

  double decode(unsigned bits) const {
    const unsigned code = bits & (sign_ - 1);
    double magnitude = std::numeric_limits<double>::quiet_NaN();
    if (code >> fraction_bits_ == 0) {
      magnitude = code * subnormal_step_;
    } else if (code < overflow_) {
      const std::uint64_t rebias = static_cast<std::uint64_t>(kBias + least_exponent_ - 1) << 52;
      magnitude = std::bit_cast<double>((std::uint64_t{code} << (52 - fraction_bits_)) + rebias);
    } else if (code == overflow_ && has_infinity()) {
      magnitude = std::numeric_limits<double>::infinity();
    }
    return (bits & sign_) != 0 ? -magnitude : magnitude;
  }

 private:
  static constexpr int kBias = 1023;

  /// Rounds to nearest even, as if there were no largest number.
  unsigned magnitude_code(double magnitude) const {
    const auto bits = std::bit_cast<std::uint64_t>(magnitude);
    const int exponent = static_cast<int>(bits >> 52) - kBias;
    const int kept_exponent = std::max(exponent, least_exponent_);
    const int dropped = std::min(52 - fraction_bits_ + kept_exponent - exponent, 63);
    const std::uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
    const std::uint64_t nudge = (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1);
    return ((kept_exponent - least_exponent_) << fraction_bits_) +
           ((significand + nudge) >> dropped);
  }

  unsigned sign_;
  int fraction_bits_;
  int least_exponent_;
  double subnormal_step_;
  /// The code after that of the largest number.
  unsigned overflow_;
};

/// Calls `body` with the unsigned type that holds the bits of a narrow float or a bool.
template <class Body>
void with_bits_type(DType dtype, const Body& body) {
  if (is_complex(dtype)) throw std::logic_error("a complex number is not one double");
  if (size_of(dtype) == 1) return body.template operator()<std::uint8_t>();
  return body.template operator()<std::uint16_t>();
}

}  // namespace

std::string to_string(DType dtype) { return std::string(info_of(dtype).name); }

DType parse_dtype(std::string_view name) {
  std::vector<std::string> known;
  for (const TypeInfo& type : kTypes) {
    if (name == type.name || name == type.numpy_name) return static_cast<DType>(known.size());
    known.emplace_back(type.name);
  }
  throw unknown_name("type", name, known);
}

void to_doubles(DType dtype, const void* source, std::int64_t count, double* target) {
  const auto copy = [&]<class T>() { std::copy_n(static_cast<const T*>(source), count, target); };
  if (is_native(dtype)) return with_type(dtype, copy);
  if (dtype == DType::boolean) return with_bits_type(dtype, copy);
  with_bits_type(dtype, [&]<class Bits>() {
    const NarrowFloat format(dtype);
    const auto* const codes = static_cast<const Bits*>(source);
    std::transform(codes, codes + count, target, [&](Bits code) { return format.decode(code); });
  });
}

void from_doubles(DType dtype, const double* source, std::int64_t count, void* target) {
  const auto copy = [&]<class T>() { std::copy_n(source, count, static_cast<T*>(target)); };
  if (is_native(dtype)) return with_type(dtype, copy);
  if (dtype == DType::boolean) return copy.operator()<bool>();
  with_bits_type(dtype, [&]<class Bits>() {
    const NarrowFloat format(dtype);
    std::transform(source, source + count, static_cast<Bits*>(target),
                   [&](double value) { return format.encode(value); });
  });
}

double rounded_to(DType dtype, double value) {
  alignas(double) std::array<std::byte, sizeof(double)> element{};
  from_doubles(part_type(dtype), &value, 1, element.data());
  to_doubles(part_type(dtype), element.data(), 1, &value);
  return value;
}

bool can_hold(DType dtype, long double value) {
  if (dtype == DType::boolean) return value == 0 || value == 1;
  if (is_integer(dtype)) {
    return with_type(dtype, [&]<class T>() {
      using Limits = std::numeric_limits<T>;
      return value >= Limits::min() && value <= Limits::max() && value == std::trunc(value);
    });
  }
  if (std::isinf(value)) return std::isinf(rounded_to(dtype, static_cast<double>(value)));
  return !(std::abs(value) > info_of(dtype).largest);
}

}  // namespace bench
