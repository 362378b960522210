// The metrics as the plain implementations compute them. constexpr also serves a CUDA kernel.
#pragma once

#include <algorithm>
#include <cmath>

#include "workloads/knn/workload.hpp"

namespace bench::knn {

/// Less is nearer, so a similarity or a product is negated.
template <class T>
constexpr T plain_distance(const T* a, const T* b, const Sizes& sizes) {
  T sum = 0;
  if (sizes.metric == Metric::euclidean) {
    for (std::int64_t i = 0; i < sizes.dim; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
  }
  for (std::int64_t i = 0; i < sizes.dim; ++i) sum += a[i] * b[i];
  if (sizes.metric == Metric::dot || sum == 0) return -sum;
  T a_squares = 0;
  T b_squares = 0;
  for (std::int64_t i = 0; i < sizes.dim; ++i) {
    a_squares += a[i] * a[i];
    b_squares += b[i] * b[i];
  }
  return -std::clamp<T>(sum / (std::sqrt(a_squares) * std::sqrt(b_squares)), -1, 1);
}

template <class T>
constexpr T score_of(T distance, Metric metric) {
  return metric == Metric::euclidean ? distance : -distance;
}

}  // namespace bench::knn
