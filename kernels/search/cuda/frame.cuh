// The coordinates in which points are rounded to f16: (x - centre) * scale. Any centre and any
// power of two give the right answer; good ones leave few candidates.
//
// Among unit vectors the most similar is the nearest, so cosine scales points to length 1 first.
// The order of a query's dot products changes neither if the rows are moved nor if it is scaled, so
// `dot` moves only the rows, and scales the queries to length 1.
#pragma once

#include "bench/search.hpp"
#include "kernels/search/cuda/points.cuh"
#include "kernels/search/cuda/tensor_cores.cuh"

namespace bench::search::gpu {

/// A frame takes typical points to within about this of the origin, far inside the range of f16.
inline constexpr float kFrameRadius = 32;
/// The scale of unit vectors. It is fixed so that the host can bound the error of normalising.
inline constexpr float kUnitScale = 256;

enum class Side { rows, queries };

/// How one side's points are moved.
template <class T>
struct Placement {
  bool normalises;
  /// Zero past the last coordinate, to the end of its slice.
  const T* centre;
  T scale;

  /// `weight` is the point's inverse_norm where it normalises, and else 1.
  __device__ float moved(T value, T weight, T origin) const {
    return static_cast<float>(fma(value, weight, -origin) * scale);
  }
};

template <class T>
struct Frame {
  Metric metric;
  Pairs pairs;
  /// The length of `centre`, and of the zeros that follow it.
  int width;
  T* centre;
  T* scale;
  /// For `dot`: the largest squared norm of a row that has been rounded, as the bits of a float.
  int* longest;

  __device__ Placement<T> placement(Side side) const {
    if (metric == Metric::dot && side == Side::queries) {
      return {true, centre + width, kUnitScale};
    }
    return {metric == Metric::cosine, centre, *scale};
  }

  /// For a row, what is taken off its products to give scores. For a query, what
  /// ErrorBound::threshold needs. Infinite for a point that takes no part.
  __device__ float term_of(Side side, float squares, bool is_zero) const {
    if (metric == Metric::dot) {
      if (side == Side::queries) {
        return ErrorBound::largest_product(squares, __int_as_float(*longest));
      }
      if (__float_as_int(squares) > __ldcg(longest)) atomicMax(longest, __float_as_int(squares));
      return 0;
    }
    if (!is_zero) return squares / 2;
    // A zero vector counts as a unit vector along an axis of its own, at right angles to all.
    return pairs == Pairs::all ? (squares + kUnitScale * kUnitScale) / 2 : kInfinity;
  }
};

}  // namespace bench::search::gpu
