#include "workloads/support/underflow.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "harness/data/parallel.hpp"
#include "harness/define/given.hpp"

namespace bench {

// Reads the values as given: rounding to `precision` could turn such a row into a zero vector.
void refuse_underflow(std::string_view name, const Array& vectors, DType precision) {
  if (!is_float(vectors.dtype)) return;
  const std::int64_t dim = vectors.shape[1];
  // With a squared norm above this, all that underflow can lose is a fraction of one rounding.
  const double limit = with_float_type(
      precision, [&]<class T>() { return std::sqrt(16.0 * dim * std::numeric_limits<T>::min()); });
  with_float_type(vectors.dtype, [&]<class T>() {
    const T* const values = vectors.as<T>();
    const auto magnitude = [](T value) { return std::abs(value); };
    const auto check_rows = [&](std::int64_t begin, std::int64_t end) {
      for (const T* row = values + begin * dim; row != values + end * dim; row += dim) {
        const T* const largest = std::ranges::max_element(row, row + dim, {}, magnitude);
        if (*largest == 0 || magnitude(*largest) >= limit) continue;
        throw bad_element(name, vectors, largest - values,
                          " and nothing larger in that row, so its norm underflows " +
                              to_string(precision) + "; scale the row up" +
                              (precision == DType::f32 ? " or use --precision f64" : ""));
      }
    };
    for_each_block(vectors.shape[0], kLightBlock / dim + 1, check_rows);
  });
}

}  // namespace bench
