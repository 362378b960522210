// The smaller eigenvalue of [[xx, xy], [xy, yy]], as an implementation sees it:
//
//   out = 0.5 * (xx + yy - sqrt(max(0, xx*xx - 2*xx*yy + 4*xy*xy + yy*yy)))
//
// All four arrays have one shape and one type T, float or double. No finite value is large enough
// for the sum under the root to overflow. An element with a NaN or infinite input must not come out
// finite, so mind that fmax(0, NaN) is 0.
#pragma once

#include <cstdint>

#include "harness/core/implementation.hpp"

namespace bench::elementwise {

/// The elements in each array. May be 0.
inline std::int64_t count_of(const Problem& problem) { return problem.inputs.at("xx").size(); }

/// The arrays of a call. Can be passed to a CUDA kernel by value.
template <class T>
struct Data {
  const T* xx;
  const T* yy;
  const T* xy;
  T* out;
};

template <class T>
Data<T> data_of(const Call& call) {
  return {.xx = call.input<T>("xx"),
          .yy = call.input<T>("yy"),
          .xy = call.input<T>("xy"),
          .out = call.output<T>("out")};
}

}  // namespace bench::elementwise
