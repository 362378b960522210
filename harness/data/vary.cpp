#include "harness/data/vary.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <type_traits>
#include <vector>

#include "harness/data/generate.hpp"
#include "harness/data/random.hpp"

namespace bench {
namespace {

/// Never 0, where there is a choice.
std::int64_t shift_for(std::int64_t length, std::uint64_t round) {
  return length < 2 ? 0 : 1 + Random(round).below(length - 1, length);
}

bool is_sorted_list(const Array& array) {
  if (array.shape.size() != 1 || is_complex(array.dtype)) return false;
  for (std::int64_t i = 1; i < array.shape[0]; ++i) {
    if (array.number(i) < array.number(i - 1)) return false;
  }
  return true;
}

Array scaled(const Array& array, double factor) {
  Array result(array.dtype, array.shape);
  const ArrayView source = array.parts();
  const ArrayView target = result.parts();
  for_each_block(source.size(), kLightBlock, [&](std::int64_t begin, std::int64_t end) {
    std::vector<double> values(end - begin);
    to_doubles(source.dtype, source.address_of(begin), end - begin, values.data());
    for (double& value : values) value *= factor;
    from_doubles(target.dtype, values.data(), end - begin, target.address_of(begin));
  });
  return result;
}

/// The same ends and the same steps, in another order. Offsets stay offsets.
template <class T>
Array with_steps_turned(const Array& sorted, std::uint64_t round) {
  // Unsigned, since a step may not fit the signed type.
  const std::span values(static_cast<std::make_unsigned_t<T>*>(sorted.data), sorted.size());
  Array result(sorted.dtype, sorted.shape);
  const std::span steps(static_cast<std::make_unsigned_t<T>*>(result.data), result.size());
  std::adjacent_difference(values.begin(), values.end(), steps.begin());
  std::ranges::rotate(steps.subspan(1),
                      steps.begin() + 1 + shift_for(std::ssize(steps) - 1, round));
  std::partial_sum(steps.begin(), steps.end(), steps.begin());
  return result;
}

/// The least becomes the greatest. Moving values alone would leave a sum or a histogram as it was.
template <class T>
Array mirrored(const Array& array) {
  const std::span values = array.values<T>();
  const std::ranges::minmax_result ends = std::ranges::minmax(values);
  const auto sum = static_cast<std::uint64_t>(ends.min) + static_cast<std::uint64_t>(ends.max);
  return generate<T>(array.shape, [&](std::int64_t i) { return sum - values[i]; });
}

Array other_integers(const Array& array, std::uint64_t round) {
  return with_type(array.dtype, [&]<class T>() {
    if constexpr (std::is_integral_v<T>) {
      return is_sorted_list(array) ? with_steps_turned<T>(array, round)
                                   : turned(mirrored<T>(array), round);
    } else {
      return array;
    }
  });
}

Array other_values(const Array& array, std::uint64_t round, Guess guess) {
  if (guess == Guess::none) return array;
  if (is_float(array.dtype) || is_complex(array.dtype)) {
    const Array smaller = scaled(array, 0.625 + 0.25 * Random(round).uniform(0));
    return guess == Guess::mild || is_sorted_list(array) ? smaller : turned(smaller, round);
  }
  if (guess == Guess::mild) return array;
  return is_integer(array.dtype) ? other_integers(array, round) : turned(array, round);
}

}  // namespace

Array turned(const Array& array, std::uint64_t round) {
  if (array.size() < 2) return array;
  Array result(array.dtype, array.shape);
  const std::int64_t rows = array.shape[0];
  const std::int64_t columns = array.size() / rows;
  const std::int64_t row_shift = shift_for(rows, round);
  const std::int64_t row_bytes = columns * size_of(array.dtype);
  const std::int64_t shift_bytes = shift_for(columns, round) * size_of(array.dtype);
  for_each_block(rows, kLightBlock / columns + 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      const auto* const source =
          static_cast<const std::byte*>(array.data) + (row + row_shift) % rows * row_bytes;
      std::rotate_copy(source, source + shift_bytes, source + row_bytes,
                       static_cast<std::byte*>(result.data) + row * row_bytes);
    }
  });
  return result;
}

std::optional<Array> guess_other_values(const Array& array, std::uint64_t round, Guess guess) {
  Array other = other_values(array, round, guess);
  if (std::memcmp(other.data, array.data, array.bytes()) == 0) return std::nullopt;
  return other;
}

}  // namespace bench
