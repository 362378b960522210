#include "kernels/search/cpu/frame.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace bench::search::cpu {
namespace {

constexpr std::int64_t kSampleRows = 128;

/// The square of a scale must be a normal number too.
template <class T>
constexpr int kLargestShift = std::numeric_limits<T>::max_exponent / 2 - 4;

/// The power of two that brings a positive value near 1.
template <class T>
T scale_for(T magnitude) {
  return std::ldexp(T{1}, -std::clamp(std::ilogb(magnitude), -kLargestShift<T>, kLargestShift<T>));
}

template <class T>
struct Sampled {
  const T* values;
  T extent = 0;
};

template <class T>
std::vector<T> mean_of(const std::vector<Sampled<T>>& sample, std::int64_t dim) {
  std::vector<T> mean(dim);
  // Summing offsets from one row keeps the digits of data that lies far from the origin.
  const T* const origin = sample.front().values;
  for (const Sampled<T>& row : sample) {
    for (std::int64_t i = 0; i < dim; ++i) mean[i] += row.values[i] - origin[i];
  }
  for (std::int64_t i = 0; i < dim; ++i) mean[i] = origin[i] + mean[i] / sample.size();
  return mean;
}

/// Sorts by the largest offset from `point`, which unlike a squared distance cannot underflow.
template <class T>
void sort_by_extent(std::vector<Sampled<T>>& sample, const std::vector<T>& point) {
  for (Sampled<T>& row : sample) {
    T extent = 0;
#pragma omp simd reduction(max : extent)
    for (std::size_t i = 0; i < point.size(); ++i) {
      extent = std::max(extent, std::abs(row.values[i] - point[i]));
    }
    row.extent = extent;
  }
  std::ranges::sort(sample, {}, &Sampled<T>::extent);
}

}  // namespace

template <class T>
T Frame<T>::gain_of(const T* query) const {
  T magnitude = 0;
#pragma omp simd reduction(max : magnitude)
  for (std::size_t i = 0; i < centre.size(); ++i) {
    magnitude = std::max(magnitude, std::abs(query[i]));
  }
  magnitude *= scale;
  // A query that is like the rows stays near their centre.
  const bool is_alike = magnitude > T{0.25} && magnitude < 8;
  return is_alike || magnitude == 0 ? 1 : scale_for(magnitude);
}

template <class T>
Frame<T> fit_frame(const Points<T>& rows, std::int64_t count, bool by_product) {
  const std::int64_t taken = std::min(count, kSampleRows);
  std::vector<Sampled<T>> sample;
  sample.reserve(taken);
  for (std::int64_t i = 0; i < taken; ++i) sample.push_back({rows[i * count / taken]});
  sort_by_extent(sample, mean_of(sample, rows.dim));
  sample.resize(taken - taken / 8);

  Frame<T> frame{.centre = mean_of(sample, rows.dim), .by_product = by_product};
  T magnitude = 0;
  for (std::int64_t i = 0; i < rows.dim; ++i) {
    magnitude = std::max({magnitude, std::abs(frame.centre[i]), std::abs(sample.back().values[i])});
  }
  if (magnitude > 0) frame.scale = scale_for(magnitude);
  return frame;
}

template struct Frame<float>;
template struct Frame<double>;
template Frame<float> fit_frame(const Points<float>&, std::int64_t, bool);
template Frame<double> fit_frame(const Points<double>&, std::int64_t, bool);

}  // namespace bench::search::cpu
