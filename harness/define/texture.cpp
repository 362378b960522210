#include "harness/define/texture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "harness/data/convert.hpp"
#include "harness/data/parallel.hpp"

namespace bench {
namespace {

constexpr std::int64_t kFewestValues = 32;
/// Chance almost never takes a statistic this many standard deviations from its mean.
constexpr double kBeyondChance = 5;

/// An array's values, standardised to mean 0 and variance 1, and the tests of their independence.
class Scores {
 public:
  Scores(std::span<const double> values, Shape shape) : values_(values), shape_(std::move(shape)) {
    mean_ = mean_of(size(), [&](std::int64_t i) { return values_[i]; });
    deviation_ = std::sqrt(mean_of(
        size(), [&](std::int64_t i) { return (values_[i] - mean_) * (values_[i] - mean_); }));
  }

  bool look_independent() const {
    if (!(deviation_ > 0 && std::isfinite(deviation_)) || has_special_values()) return false;
    std::int64_t stride = size();
    for (const std::int64_t extent : shape_) {
      stride /= extent;
      if (extent > 1 && (neighbours_agree(stride) || is_normalised(extent, stride))) return false;
    }
    return !has_matrix_structure();
  }

  bool look_normal() const {
    // The fourth moment is 3 for normal values and 1.8 for uniform ones.
    const double third = mean_of(size(), [&](std::int64_t i) { return at(i) * at(i) * at(i); });
    const double fourth =
        mean_of(size(), [&](std::int64_t i) { return at(i) * at(i) * at(i) * at(i); });
    return fourth > 2.4 && std::abs(third) < 0.75 && std::abs(mean_) < deviation_;
  }

 private:
  template <class Term>
  static double mean_of(std::int64_t count, const Term& term) {
    std::vector<double> sums(count / kLightBlock + 1);
    for_each_block(count, kLightBlock, [&](std::int64_t begin, std::int64_t end) {
      double sum = 0;
      for (std::int64_t i = begin; i < end; ++i) sum += term(i);
      sums[begin / kLightBlock] = sum;
    });
    return std::reduce(sums.begin(), sums.end()) / count;
  }

  /// Whether the mean of `count` terms, each of variance 1 by chance, is too far from 0.
  template <class Term>
  static bool stands_out(std::int64_t count, const Term& term) {
    return std::abs(mean_of(count, term)) > std::min(0.7, kBeyondChance / std::sqrt(count));
  }

  std::int64_t size() const { return std::ssize(values_); }
  double at(std::int64_t position) const { return (values_[position] - mean_) / deviation_; }

  /// Sparse, or whole numbers.
  bool has_special_values() const {
    return mean_of(size(), [&](std::int64_t i) { return values_[i] == 0; }) > 0.05 ||
           std::ranges::all_of(values_, [](double value) { return value == std::trunc(value); });
  }

  /// Sorted or smooth along the axis of this stride.
  bool neighbours_agree(std::int64_t stride) const {
    return stands_out(size() - stride, [&](std::int64_t i) { return at(i) * at(i + stride); });
  }

  /// Whether the sums, or the sums of squares, along this axis vary far less than by chance.
  bool is_normalised(std::int64_t extent, std::int64_t stride) const {
    const std::int64_t lines = size() / extent;
    const auto total = [&](std::int64_t line, int power) {
      const double* const first = &values_[line / stride * stride * extent + line % stride];
      return extent * mean_of(extent, [&](std::int64_t i) {
               return power == 1 ? first[i * stride] : first[i * stride] * first[i * stride];
             });
    };
    constexpr std::int64_t kLinesTried = 16;
    for (const int power : {1, 2}) {
      // A few lines can only be told by the usual total, which is 1.
      const double usual = lines < 4 ? 1 : total(0, power);
      const double by_chance =
          std::sqrt(extent) * deviation_ * (power == 1 ? 1 : std::hypot(mean_, deviation_));
      const double off = mean_of(std::min(lines, kLinesTried), [&](std::int64_t line) {
        return std::abs(total(line, power) - usual);
      });
      if (off < by_chance / (lines < 4 ? 200 : 20)) return true;
    }
    return false;
  }

  /// Symmetric, or with a diagonal of its own.
  bool has_matrix_structure() const {
    if (shape_.size() < 2 || shape_.back() < 2 || shape_.back() != shape_[shape_.size() - 2])
      return false;
    const std::int64_t n = shape_.back();
    const auto mirrored = [&](std::int64_t i) {
      const std::int64_t row = i / n % n, column = i % n;
      return row == column ? 0 : at(i) * at(i + (column - row) * (n - 1));
    };
    const auto diagonal = [&](std::int64_t i) { return at(i * n + i % n); };
    return stands_out(std::min(size(), kLightBlock), mirrored) || stands_out(size() / n, diagonal);
  }

  std::span<const double> values_;
  Shape shape_;
  double mean_ = 0;
  double deviation_ = 0;
};

}  // namespace

Texture texture_of(const Array& array) {
  if (!is_float(array.dtype) || array.size() < kFewestValues) return {};
  const Array wide = converted(array, DType::f64);
  const Scores scores(wide.values<double>(), array.shape);
  if (!scores.look_independent()) return {};
  const auto [low, high] = std::ranges::minmax(wide.values<double>());
  return {scores.look_normal() ? Texture::Kind::normal : Texture::Kind::bounded, low, high};
}

Array changed(const Array& array, const std::function<double(double, std::int64_t)>& change) {
  Array result(array.dtype, array.shape);
  for_each_block(array.size(), kLightBlock, [&](std::int64_t begin, std::int64_t end) {
    std::vector<double> values(end - begin);
    to_doubles(array.dtype, array.address_of(begin), end - begin, values.data());
    for (std::int64_t i = begin; i < end; ++i) values[i - begin] = change(values[i - begin], i);
    from_doubles(array.dtype, values.data(), end - begin, result.address_of(begin));
  });
  return result;
}

}  // namespace bench
