#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace bench {

/// A seeded stream (SplitMix64) that can be read at any position, so that threads fill an array in
/// any order and always get the same values.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(mix(seed)) {}

  /// An independent stream.
  constexpr Random fork(std::uint64_t number) const { return Random(state_ ^ mix(~number)); }

  constexpr std::uint64_t bits(std::uint64_t position) const {
    return mix(state_ + (position + 1) * 0x9E3779B97F4A7C15);
  }

  /// In [0, bound).
  constexpr std::int64_t below(std::int64_t bound, std::uint64_t position) const {
    return static_cast<std::int64_t>(bits(position) % static_cast<std::uint64_t>(bound));
  }

  /// In [0, 1), for float too.
  template <class T = double>
  constexpr T uniform(std::uint64_t position) const {
    constexpr int kDigits = std::numeric_limits<T>::digits;
    const auto numerator = static_cast<std::int64_t>(bits(position) >> (64 - kDigits));
    return static_cast<T>(numerator) / static_cast<T>(std::int64_t{1} << kDigits);
  }

  /// Of mean 0 and variance 1, by Box and Muller.
  double normal(std::uint64_t position) const {
    return std::sqrt(-2 * std::log(1 - uniform(2 * position))) *
           std::cos(2 * std::numbers::pi * uniform(2 * position + 1));
  }

 private:
  static constexpr std::uint64_t mix(std::uint64_t value) {
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
    return value ^ (value >> 31);
  }

  std::uint64_t state_;
};

}  // namespace bench
