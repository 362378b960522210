// Each vector's most similar other vector, as an implementation sees it. T is float or double.
//
//   in   vectors[count, dim] T, ids[count] int64
//   out  match[count] int64, match_id[count] int64, similarity[count] T, inside [-1, 1]
//
// A zero vector has no match and is nobody's; a row with no candidate gives -1, -1, 0. Any other
// row's squared norm can be summed in T without overflow or harmful underflow. The product of two
// squared norms can still overflow, so take their roots first.
#pragma once

#include <cstdint>

#include "harness/core/implementation.hpp"

namespace bench::cosine {

inline constexpr std::int64_t kNoMatch = -1;

/// A row's candidates: every other row, or the rows before it.
enum class Among { all, earlier };

inline Among among_of(const Params& params) {
  return params.text("among") == "earlier" ? Among::earlier : Among::all;
}

struct Sizes {
  /// May be 0.
  std::int64_t count;
  /// At least 1.
  std::int64_t dim;
  Among among;
};

inline Sizes sizes_of(const Problem& problem) {
  const Shape& vectors = problem.inputs.at("vectors").shape;
  return {.count = vectors[0], .dim = vectors[1], .among = among_of(problem.params)};
}

/// The arrays of a call. Can be passed to a CUDA kernel by value.
template <class T>
struct Data {
  const T* vectors;
  const std::int64_t* ids;
  std::int64_t* match;
  std::int64_t* match_id;
  T* similarity;
};

template <class T>
Data<T> data_of(const Call& call) {
  return {.vectors = call.input<T>("vectors"),
          .ids = call.input<std::int64_t>("ids"),
          .match = call.output<std::int64_t>("match"),
          .match_id = call.output<std::int64_t>("match_id"),
          .similarity = call.output<T>("similarity")};
}

}  // namespace bench::cosine
