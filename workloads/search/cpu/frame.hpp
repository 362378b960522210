#pragma once

#include <vector>

#include "workloads/search/cpu/task.hpp"

namespace bench::search::cpu {

/// The filter's coordinates, (x - centre) * scale. Its error grows with the distance from the
/// centre, so a poor frame costs time, but any frame gives the right answer.
template <class T>
struct Frame {
  std::vector<T> centre;
  /// A power of two, which brings typical values into the range of a float.
  T scale = 1;

  /// A squared distance as the filter measures it: scaled, and halved.
  float score_of(T distance) const { return static_cast<float>(distance * (scale * scale / 2)); }
};

/// From a sample of the rows, leaving out its outliers.
template <class T>
Frame<T> fit_frame(const Points<T>& rows, std::int64_t count);

}  // namespace bench::search::cpu
