#include "kernels/search/cpu/frame.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bench::search::cpu {
namespace {

/// A power of three, for medians of medians.
constexpr std::int64_t kSampleRows = 81;
/// A value counts for no more than this many typical deviations from the median.
constexpr int kMostDeviations = 8;

/// The square of a scale must be a normal number too.
template <class T>
constexpr int kLargestShift = std::numeric_limits<T>::max_exponent / 2 - 4;

/// The power of two that brings a positive value near 1.
template <class T>
T scale_for(T magnitude) {
  return std::ldexp(T{1}, -std::clamp(std::ilogb(magnitude), -kLargestShift<T>, kLargestShift<T>));
}

template <class T>
T largest_magnitude(const T* values, std::int64_t count) {
  T largest = 0;
#pragma omp simd reduction(max : largest)
  for (std::int64_t i = 0; i < count; ++i) largest = std::max(largest, std::abs(values[i]));
  return largest;
}

/// Near the median of each column of a table of kSampleRows rows. Unlike a sort, this has no
/// branches on the data, and takes whole vectors of columns.
template <class T>
std::vector<T> rough_medians(std::vector<T> table) {
  std::int64_t third = std::ssize(table);
  for (std::int64_t rows = kSampleRows; rows > 1; rows /= 3) {
    third /= 3;
    for (std::int64_t i = 0; i < third; ++i) {
      const T a = table[i], b = table[third + i], c = table[2 * third + i];
      table[i] = std::max(std::min(a, b), std::min(std::max(a, b), c));
    }
  }
  return {table.begin(), table.begin() + third};
}

}  // namespace

template <class T>
T Frame<T>::gain_of(const T* query) const {
  const T magnitude = largest_magnitude(query, std::ssize(centre)) * scale;
  // A query that is like the rows stays near their centre.
  const bool is_alike = magnitude > T{0.25} && magnitude < 8;
  return is_alike || magnitude == 0 ? 1 : scale_for(magnitude);
}

template <class T>
Frame<T> fit_frame(const Points<T>& rows, std::int64_t count, bool by_product) {
  const std::int64_t dim = rows.dim;
  const auto sampled = [&](std::int64_t i) { return rows[i * count / kSampleRows]; };
  std::vector<T> table(kSampleRows * dim);
  std::vector<T> magnitudes(kSampleRows);
  for (std::int64_t i = 0; i < kSampleRows; ++i) {
    std::copy_n(sampled(i), dim, &table[i * dim]);
    magnitudes[i] = largest_magnitude(sampled(i), dim);
  }
  const std::vector<T> median = rough_medians(table);
  for (std::int64_t i = 0; i < kSampleRows; ++i) {
    for (std::int64_t j = 0; j < dim; ++j)
      table[i * dim + j] = std::abs(table[i * dim + j] - median[j]);
  }
  T limit = 0;
  for (const T deviation : rough_medians(std::move(table)))
    limit += kMostDeviations * deviation / dim;

  // Summing offsets keeps the digits of data that lies far from the origin.
  Frame<T> frame{.centre = std::vector<T>(dim), .by_product = by_product};
  for (std::int64_t i = 0; i < kSampleRows; ++i) {
    const T* const row = sampled(i);
    for (std::int64_t j = 0; j < dim; ++j) {
      frame.centre[j] += std::min(std::max(row[j] - median[j], -limit), limit);
    }
  }
  for (std::int64_t j = 0; j < dim; ++j)
    frame.centre[j] = median[j] + frame.centre[j] / kSampleRows;

  T magnitude = rough_medians(magnitudes)[0];
  if (magnitude == 0) magnitude = std::ranges::max(magnitudes);
  if (magnitude > 0) frame.scale = scale_for(magnitude);
  return frame;
}

template struct Frame<float>;
template struct Frame<double>;
template Frame<float> fit_frame(const Points<float>&, std::int64_t, bool);
template Frame<double> fit_frame(const Points<double>&, std::int64_t, bool);

}  // namespace bench::search::cpu
