// Which rows can still be among a query's k nearest, judging by scores in low precision.
//
// Points are shifted by one centre, scaled by a power of two and rounded to an operand format. The
// score of row x for query q is q.x - |x|^2 / 2, summed in f32, where both terms use the rounded
// points. It then ranks rows by the exact distance between rounded points, and rounding moves that
// distance by no more than it moves the points. docs/exact-search.md has the derivation.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "kernels/math.hpp"

#ifdef __CUDACC__
#define BENCH_HOST_DEVICE __host__ __device__
#else
#define BENCH_HOST_DEVICE
#endif

namespace bench::search {

struct OperandFormat {
  /// The relative error of rounding to nearest.
  float roundoff;
  /// Its absolute error below `smallest_normal`.
  float underflow;
  float smallest_normal;
  /// Coordinates beyond this must be clamped to it.
  float largest;
};

inline constexpr OperandFormat kF16{0x1p-11F, 0x1p-25F, 0x1p-14F, 65504};
// These two may flush to zero, and stop where a sum of squares could overflow.
inline constexpr OperandFormat kBf16{0x1p-8F, 0x1p-126F, 0x1p-126F, 0x1p50F};
inline constexpr OperandFormat kF32{0x1p-24F, 0x1p-126F, 0x1p-126F, 0x1p50F};

class ErrorBound {
 public:
  /// The threshold where scores prove nothing, because clamped points may be among the nearest.
  static constexpr float kUndecided = -std::numeric_limits<float>::infinity();

  /// `displacement` is how far a point may be from its true place before it is rounded, after
  /// scaling; the rounding of the shift itself is allowed for. `lift` is a constant that the caller
  /// adds into the sum of every score, and takes off again.
  ErrorBound(const OperandFormat& format, std::int64_t dim, double displacement = 0,
             double lift = 0) {
    // Tensor cores truncate each of the 9 or 17 addends of a step, and then their sum.
    const double summing = (1.25 * static_cast<double>(round_up(dim, 16)) + 16) * 0x1p-23;
    const double rounding = (format.roundoff + 0x1p-22) * (1 + summing);
    const double outward = std::sqrt(1 + 3 * summing) / (1 - rounding);
    const double moved = std::sqrt(static_cast<double>(dim)) * format.underflow + displacement;
    noise_per_square_ = static_cast<float>(6 * summing);
    noise_floor_ = static_cast<float>(2 * summing * lift + static_cast<double>(dim) * 0x1p-120);
    stretch_ = static_cast<float>(outward * (1 + rounding) / std::sqrt(1 - 3 * summing));
    slack_per_norm_ = static_cast<float>(4 * outward * rounding);
    slack_floor_ = static_cast<float>(4 * outward * moved * (1 + summing));
    smallest_normal_ = format.smallest_normal;
    safe_radius_ = format.largest / 2;
  }

  /// If any k rows score at least `kth_score`, each of the true k nearest, and each row that ties
  /// with one, scores at least this. `half_norm` is |q|^2 / 2 of the rounded query.
  BENCH_HOST_DEVICE float threshold(float half_norm, float kth_score) const {
    const float norm = sqrtf(2 * half_norm);
    const float padded_norm = norm + smallest_normal_;
    const float noise = noise_per_square_ * padded_norm * padded_norm + noise_floor_;
    const float kth_distance = sqrtf(fmaxf(2 * (half_norm - kth_score) + noise, 0));
    const float reach = stretch_ * kth_distance + slack_per_norm_ * norm + slack_floor_;
    return norm + reach < safe_radius_ ? half_norm - (reach * reach + noise) / 2 : kUndecided;
  }

 private:
  float noise_per_square_;
  float noise_floor_;
  float stretch_;
  float slack_per_norm_;
  float slack_floor_;
  float smallest_normal_;
  float safe_radius_;
};

}  // namespace bench::search
