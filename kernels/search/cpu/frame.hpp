#pragma once

#include <algorithm>
#include <vector>

#include "kernels/search/cpu/task.hpp"

namespace bench::search::cpu {

/// The filter's coordinates, (x - centre) * scale. Its error grows with the distance from the
/// centre, so a poor frame costs time, but any frame gives the right answer.
template <class T>
struct Frame {
  std::vector<T> centre;
  /// A power of two, which brings typical values into the range of a float.
  T scale = 1;
  /// As in Sizes.
  bool by_product = false;

  /// A distance as the filter measures it: scaled, and halved. Points that are too far out to be
  /// encoded score less than any distance.
  float score_of(T distance) const {
    return static_cast<float>(std::max<T>(distance * (scale * scale / 2), -0x1p99F));
  }

  /// A power of two that makes a query about as large as the rows. That keeps the order of its
  /// products, whose bounds would otherwise be as loose as the larger point makes them.
  T gain_of(const T* query) const;
};

/// From a sample of the rows. Outliers, and sentinels such as -99999, hardly move it.
template <class T>
Frame<T> fit_frame(const Points<T>& rows, std::int64_t count, bool by_product);

}  // namespace bench::search::cpu
