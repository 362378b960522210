#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <iterator>
#include <random>

namespace bench {

/// Draws the parameters of a random case. The same seed gives the same draws everywhere, which the
/// standard's distributions do not promise.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  /// In [least, most].
  std::int64_t between(std::int64_t least, std::int64_t most) {
    const auto choices = static_cast<std::uint64_t>(most - least) + 1;
    return least + static_cast<std::int64_t>(engine_() % choices);
  }

  /// In [least, most]: each order of magnitude alike, and half the time next to a power of two.
  std::int64_t size(std::int64_t least, std::int64_t most) {
    const int bits = std::bit_width(static_cast<std::uint64_t>(most) | 1);
    const std::int64_t power = std::int64_t{1} << between(0, bits - 1);
    const bool is_edge = between(0, 1) == 0;
    return std::clamp(power + (is_edge ? between(-1, 1) : between(0, power - 1)), least, most);
  }

  template <class Choices>
  auto one_of(const Choices& choices) {
    return choices[between(0, std::ssize(choices) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace bench
