// Which rows can still be among a query's k nearest, judging by scores in low precision.
//
// Points are shifted by one centre, scaled by a power of two and rounded to an operand format. The
// score of row x for query q is q.x - |x|^2 / 2, summed in f32, where both terms use the rounded
// points. It then ranks rows by the exact distance between rounded points, and rounding moves that
// distance by no more than it moves the points. For the metric `dot` the score is q.x alone.
// docs/exact-search.md has the derivation.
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

namespace bench::search::gpu {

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

/// The range of points whose terms go through the tensor cores too.
inline constexpr float kFarthestInSum = 8192;

class ErrorBound {
 public:
  /// The threshold where scores prove nothing, because clamped points may be among the nearest.
  static constexpr float kUndecided = -std::numeric_limits<float>::infinity();

  /// Where the norms and thresholds are added to the products: by ordinary instructions, or as
  /// further coordinates, which makes them subject to the tensor cores' truncation too.
  enum class Terms { added_after, in_the_sum };

  /// `displacement` is how far a point may be from its true place before it is rounded, after
  /// scaling; the rounding of the shift itself is allowed for.
  static ErrorBound of_distances(const OperandFormat& format, std::int64_t dim, Terms terms,
                                 double displacement = 0) {
    const Roundings each(format, dim, terms);
    // A squared distance D^2, as a score gives it, is off by at most per_norm Q^2 + per_reach D^2.
    const double all = each.summing + each.norms;
    const bool is_after = terms == Terms::added_after;
    const double per_norm = is_after ? 2.25 * each.summing + 4.5 * each.norms : 6 * all;
    const double per_reach = is_after ? 4 * each.summing + 9 * each.norms : 5 * all;
    const double outward = std::sqrt(1 + per_reach) / (1 - each.operands);
    const double moved = std::sqrt(static_cast<double>(dim)) * format.underflow + displacement;
    ErrorBound bound;
    bound.noise_per_square_ = static_cast<float>(per_norm);
    // A norm that is held in f16 pieces loses what is below the smallest of them.
    bound.noise_floor_ = is_after ? static_cast<float>(dim) * 0x1p-120F : 8 * format.underflow;
    bound.stretch_ = static_cast<float>(outward * (1 + each.operands) / std::sqrt(1 - per_reach));
    bound.slack_per_norm_ = static_cast<float>(4 * outward * each.operands);
    bound.slack_floor_ = static_cast<float>(4 * outward * moved * (1 + all));
    bound.smallest_normal_ = format.smallest_normal;
    bound.safe_radius_ = (is_after ? format.largest : kFarthestInSum) / 2;
    return bound;
  }

  /// For the metric `dot`. A query's term must then come from `largest_product`.
  static ErrorBound of_products(const OperandFormat& format, std::int64_t dim) {
    const Roundings each(format, dim, Terms::in_the_sum);
    ErrorBound bound;
    bound.slack_per_product_ =
        static_cast<float>(2 * (2.01 * each.operands + 3 * each.summing + each.norms));
    return bound;
  }

  /// Of two rounded points with at most these squared norms. The ones cover underflow.
  BENCH_HOST_DEVICE static float largest_product(float query_squares, float row_squares) {
    constexpr float kLongest = kF16.largest / 2;
    return row_squares < kLongest * kLongest ? (sqrtf(query_squares) + 1) * (sqrtf(row_squares) + 1)
                                             : kUnbounded;
  }

  /// If any k rows score at least `kth_score`, each of the true k best, and each row that ties
  /// with one, scores at least this. For distances, `term` is |q|^2 / 2 of the rounded query.
  BENCH_HOST_DEVICE float threshold(float term, float kth_score) const {
    if (slack_per_product_ > 0) {
      return term < kUnbounded ? kth_score - slack_per_product_ * term : kUndecided;
    }
    const float norm = sqrtf(2 * term);
    const float padded_norm = norm + smallest_normal_;
    const float noise = noise_per_square_ * padded_norm * padded_norm + noise_floor_;
    const float kth_distance = sqrtf(fmaxf(2 * (term - kth_score) + noise, 0));
    const float reach = stretch_ * kth_distance + slack_per_norm_ * norm + slack_floor_;
    return norm + reach < safe_radius_ ? term - (reach * reach + noise) / 2 : kUndecided;
  }

 private:
  static constexpr float kUnbounded = 1e30F;

  /// Relative errors.
  struct Roundings {
    Roundings(const OperandFormat& format, std::int64_t dim, Terms terms)
        // Tensor cores may truncate each of eight products and the running sum, and then their sum.
        : summing(1.25 * 0x1p-23 *
                  static_cast<double>(round_up(dim, 16) + (terms == Terms::in_the_sum ? 16 : 0))),
          // At least four threads share a norm. The rest is for evaluating the bound itself.
          norms((static_cast<double>(dim) / 4 + 32) * 0x1p-24),
          operands((format.roundoff + 0x1p-22) * (1 + norms)) {}

    double summing;
    double norms;
    double operands;
  };

  ErrorBound() = default;

  float slack_per_product_ = 0;
  float noise_per_square_ = 0;
  float noise_floor_ = 0;
  float stretch_ = 0;
  float slack_per_norm_ = 0;
  float slack_floor_ = 0;
  float smallest_normal_ = 0;
  float safe_radius_ = 0;
};

}  // namespace bench::search::gpu
