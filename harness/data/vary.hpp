// Other data made from an array's own values, for which a remembered answer is wrong.
#pragma once

#include <cstdint>
#include <optional>

#include "harness/core/array.hpp"

namespace bench {

/// A copy that is rotated along its first axis, and along the rest taken as one. How far depends on
/// `round` and on the axis's length alone. So a symmetric matrix stays symmetric, and the rows of
/// two arrays stay in step.
Array turned(const Array& array, std::uint64_t round);

/// How much of a file may change, where nobody has said what its values must satisfy.
enum class Guess {
  none,
  /// Floats shrink by one factor. Signs, zeros, order and definiteness stay.
  mild,
  /// Values also move, unless they are sorted. Integers keep their range.
  bold,
};

constexpr Guess milder(Guess guess) { return guess == Guess::bold ? Guess::mild : Guess::none; }

/// Empty where that would leave the array as it is.
std::optional<Array> guess_other_values(const Array& array, std::uint64_t round, Guess guess);

}  // namespace bench
