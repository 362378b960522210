// What the values of a generated input look like, and so which others are fair to try.
#pragma once

#include <functional>

#include "harness/core/array.hpp"

namespace bench {

struct Texture {
  enum class Kind {
    /// Sorted, sparse, symmetric, normalised, or too small to tell. A kernel may rely on that.
    structured,
    /// Independent values from a range. A kernel may rely on the range.
    bounded,
    /// Independent values that are spread about 0 as normal ones are, so that any is possible.
    normal,
  };

  Kind kind = Kind::structured;
  double low = 0;
  double high = 0;

  bool is_structured() const { return kind == Kind::structured; }
};

/// Only a real float array can be anything but structured.
Texture texture_of(const Array& array);

/// A copy of a real float array in which each value is `change(value, position)`, rounded.
Array changed(const Array& array, const std::function<double(double, std::int64_t)>& change);

}  // namespace bench
