#pragma once

// Rules a row out with one f32 multiply-add for each column, where its distance takes two
// operations in T. Whatever is not ruled out is measured exactly.
//
// Let a and b be the query and the row, less a common centre and rounded to f32, and u = 2^-24.
// For up to 16 columns, |a|^2 + |b|^2 - 2 a.b as computed here is within 100 u (|a|^2 + |b|^2) of
// the distance as computed in T: 4 u from rounding the points, 16 u from the norms, 32 u from the
// products and 36 u from the distance's own rounding. Both norms are shrunk by 256 u, so the sum is
// a lower bound. Underflow loses less than the smallest normal number, which is allowed for too.

#include <limits>

#include "workloads/knn/exact/candidate.cuh"

namespace bench::knn::exact {

template <int kDim>
struct Screened {
  static_assert(kDim <= 16);
  static constexpr int kChunks = kDim / Chunk<float>::kSize;

  Chunk<float> centred[kChunks];
  /// Squared and shrunk. NaN, which rules nothing out, where the products could overflow.
  float norm;

  template <class T>
  __device__ static Screened of(const Chunk<T>* point, const Chunk<T>* centre) {
    Screened screened;
    float norm = 0;
#pragma unroll
    for (int i = 0; i < kDim; ++i) {
      const auto value = static_cast<float>(value_at(point, i) - value_at(centre, i));
      value_at(screened.centred, i) = value;
      norm = fmaf(value, value, norm);
    }
    screened.norm =
        norm < 0x1p120F ? norm * (1 - 0x1p-16F) : std::numeric_limits<float>::quiet_NaN();
    return screened;
  }
};

__device__ inline float round_up_to_float(float value) { return value; }
__device__ inline float round_up_to_float(double value) { return __double2float_ru(value); }

/// One query's side of the test.
template <int kDim>
class Screen {
 public:
  template <class T>
  __device__ void aim(const Chunk<T>* query, const Chunk<T>* centre) {
    query_ = Screened<kDim>::of(query, centre);
#pragma unroll
    for (int i = 0; i < kDim; ++i) value_at(query_.centred, i) *= -2;
  }

  /// From now on rules out the rows that are farther than this.
  template <class T>
  __device__ void set_reach(T distance) {
    limit_ = __fadd_ru(__fsub_ru(round_up_to_float(distance), query_.norm),
                       std::numeric_limits<float>::min());
  }

  /// A score starts at the row's norm, and takes in each of its values.
  __device__ float add_to_score(float score, int column, float value) const {
    return fmaf(value_at(query_.centred, column), value, score);
  }

  /// Shifts in a 1 if the score rules its row out. A GPU's NaN has no sign bit.
  __device__ unsigned shift_in_verdict(unsigned verdicts, float score) const {
    return __funnelshift_l(__float_as_uint(limit_ - score), verdicts, 1);
  }

 private:
  Screened<kDim> query_;
  float limit_;
};

}  // namespace bench::knn::exact
