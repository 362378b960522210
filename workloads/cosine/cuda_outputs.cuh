#pragma once

#include <cstdint>

#include "harness/core/implementation.hpp"

namespace bench::cosine {

/// Where a kernel puts its answers.
template <class T>
struct DeviceOutputs {
  const std::int64_t* ids;
  std::int64_t* match;
  std::int64_t* match_id;
  T* similarity;

  static DeviceOutputs of(const Call& call) {
    return {call.input<std::int64_t>("ids"), call.output<std::int64_t>("match"),
            call.output<std::int64_t>("match_id"), call.output<T>("similarity")};
  }

  /// `best` is negative for a row with no candidate. Rounding can take `value` past 1.
  __device__ void write(std::int64_t row, std::int64_t best, T value) const {
    const bool found = best >= 0;
    match[row] = found ? best : -1;
    match_id[row] = found ? ids[best] : -1;
    similarity[row] = found ? fmin(fmax(value, T{-1}), T{1}) : T{0};
  }
};

}  // namespace bench::cosine
