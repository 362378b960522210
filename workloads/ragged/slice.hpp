// A parsed slice, and Python's rules for applying it. What is constexpr works on a GPU too.
#pragma once

#include <cstdint>

#include "harness/core/params.hpp"

namespace bench::ragged {

/// Where `sequence[index]` lies in a sequence of `length`.
template <class Index>
constexpr Index position_of(Index index, Index length) {
  return index < 0 ? length + index : index;
}

/// START:STOP:STEP. A bound that was left out, or lies beyond kFar, is held as kFar or -kFar,
/// which means the same for any sequence.
struct Range {
  static constexpr std::int64_t kFar = std::int64_t{1} << 61;

  std::int64_t start = 0;
  std::int64_t stop = kFar;
  /// Never 0.
  std::int64_t step = 1;

  /// A sequence of `length` keeps positions first + i * step, for i in [0, count).
  constexpr std::int64_t first(std::int64_t length) const { return clip(start, length); }
  constexpr std::int64_t count(std::int64_t length) const {
    const std::int64_t distance = clip(stop, length) - first(length);
    const std::int64_t span = step < 0 ? -distance : distance;
    const std::int64_t stride = step < 0 ? -step : step;
    if (span <= 0) return 0;
    return stride == 1 ? span : (span - 1) / stride + 1;  // Division is slow on a GPU.
  }

 private:
  constexpr std::int64_t clip(std::int64_t bound, std::int64_t length) const {
    const std::int64_t position = position_of(bound, length);
    const std::int64_t lowest = step < 0 ? -1 : 0;
    const std::int64_t highest = length + lowest;
    if (position < lowest) return lowest;
    return position > highest ? highest : position;
  }
};

struct Slice {
  enum class Kind {
    list,       ///< `:,I`, packed: one list of each row
    list_view,  ///< `:,I`, as a view
    item,       ///< `:,:,I`: one value of each list
    range,      ///< `:,START:STOP:STEP`: some lists of each row
  };

  Kind kind = Kind::list;
  /// I, for every kind but `range`.
  std::int64_t index = 0;
  Range range;
};

/// From the parameters `slice` and `form`. Throws UsageError.
Slice slice_of(const Params& params);

}  // namespace bench::ragged
