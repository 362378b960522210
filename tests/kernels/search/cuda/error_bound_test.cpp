// Holds the bound against an emulation of the worst arithmetic that it claims to allow for.

#include "kernels/search/cuda/error_bound.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

namespace bench::search::gpu {
namespace {

using Point = std::vector<double>;
using Points = std::vector<Point>;

// These two may flush to zero, and stop where a sum of squares could overflow.
constexpr OperandFormat kBf16{0x1p-8F, 0x1p-126F, 0x1p-126F, 0x1p50F};
constexpr OperandFormat kF32{0x1p-24F, 0x1p-126F, 0x1p-126F, 0x1p50F};

using Terms = ErrorBound::Terms;

ErrorBound bound_of(const OperandFormat& format, int dim, Terms terms = Terms::added_after) {
  return ErrorBound::of_distances(format, dim, terms);
}

Point rounded(Point point, const OperandFormat& format) {
  for (double& value : point) {
    value = std::clamp<double>(value, -format.largest, format.largest);
    const double size = std::max<double>(std::abs(value), format.smallest_normal);
    const double step = std::ldexp(2.0 * format.roundoff, std::ilogb(size));
    value = std::nearbyint(value / step) * step;
  }
  return point;
}

double truncated(double value, double largest) {
  if (largest == 0) return 0;
  const double step = std::ldexp(1.0, std::ilogb(largest) - 23);
  return std::trunc(value / step) * step;
}

/// As a tensor core without guard bits would: eight exact products and the running sum are cut to
/// the 24 bits of the largest, and their sum is cut again.
double truncating_dot(const Point& a, const Point& b, double sum) {
  for (std::size_t first = 0; first < a.size(); first += 8) {
    const std::size_t end = std::min(first + 8, a.size());
    double largest = std::abs(sum);
    for (std::size_t i = first; i < end; ++i) largest = std::max(largest, std::abs(a[i] * b[i]));
    sum = truncated(sum, largest);
    for (std::size_t i = first; i < end; ++i) sum += truncated(a[i] * b[i], largest);
    sum = truncated(sum, std::abs(sum));
  }
  return sum;
}

float half_norm(const Point& point) {
  float squares = 0;
  for (const double value : point) {
    squares = std::fma(static_cast<float>(value), static_cast<float>(value), squares);
  }
  return squares / 2;
}

struct Scored {
  double distance;
  float score;
};

/// The rows in their true order, nearest first.
std::vector<Scored> score(const Point& query, const Points& rows, const OperandFormat& format,
                          Terms terms = Terms::added_after) {
  const Point low_query = rounded(query, format);
  std::vector<Scored> scored;
  for (const Point& row : rows) {
    double distance = 0;
    for (std::size_t i = 0; i < row.size(); ++i) distance += std::pow(query[i] - row[i], 2);
    const Point low_row = rounded(row, format);
    const float term = half_norm(low_query);
    if (terms == Terms::added_after) {
      const auto dot = static_cast<float>(truncating_dot(low_query, low_row, 0));
      scored.push_back({distance, dot - half_norm(low_row)});
    } else {
      const double start = truncating_dot({1}, {-half_norm(low_row)}, -term);
      scored.push_back(
          {distance, term + static_cast<float>(truncating_dot(low_query, low_row, start))});
    }
  }
  std::ranges::sort(scored, {}, &Scored::distance);
  return scored;
}

/// Rows that the threshold from some farther row would drop. None, for k = 1, means none for any k.
int wrongly_dropped(const Point& query, const Points& rows, const OperandFormat& format,
                    const ErrorBound& bound, Terms terms = Terms::added_after) {
  const std::vector<Scored> scored = score(query, rows, format, terms);
  const float query_half_norm = half_norm(rounded(query, format));
  float highest = ErrorBound::kUndecided;
  int dropped = 0;
  for (auto row = scored.rbegin(); row != scored.rend(); ++row) {
    highest = std::max(highest, bound.threshold(query_half_norm, row->score));
    dropped += static_cast<int>(!(row->score >= highest));
  }
  return dropped;
}

class Clouds {
 public:
  Point around(const Point& centre, double radius) {
    Point point = centre;
    for (double& value : point) value += radius * uniform_(random_);
    return point;
  }

  Points around(const Point& centre, double radius, int count) {
    Points points(count);
    for (Point& point : points) point = around(centre, radius);
    return points;
  }

 private:
  std::mt19937 random_{1};
  std::uniform_real_distribution<double> uniform_{-1, 1};
};

TEST(ErrorBound, KeepsTheNearestInEveryFormatAtEveryScale) {
  Clouds clouds;
  for (const OperandFormat& format : {kF16, kBf16, kF32}) {
    for (const int dim : {1, 3, 16, 100, 1000}) {
      // From subnormal to clamped, and from far tighter than the rounding to far wider.
      for (const double size : {1e-7, 1e-4, 1.0, 300.0, 7e4}) {
        for (const double spread : {1e-6, 1e-3, 2.0}) {
          const Point query = clouds.around(Point(dim, size), size / 4);
          const Points rows = clouds.around(query, size * spread, 10 + 2000 / dim);
          for (const Terms terms : {Terms::added_after, Terms::in_the_sum}) {
            EXPECT_EQ(wrongly_dropped(query, rows, format, bound_of(format, dim, terms), terms), 0)
                << "roundoff " << format.roundoff << ", dim " << dim << ", size " << size
                << ", spread " << spread;
          }
        }
      }
    }
  }
}

TEST(ErrorBound, IsNearlyReachedWhenAllRoundingsConspire) {
  // The query rounds down and both rows round up, which takes it away from the first, the nearer.
  constexpr int kDim = 16;
  constexpr double kStep = 0x1p-10;
  const Point query(kDim, 1 + 400.499 * kStep);
  Points rows = {Point(kDim, 1 + 700.501 * kStep), Point(kDim, 1 + 100.501 * kStep)};
  rows[1][0] -= kStep;
  EXPECT_EQ(wrongly_dropped(query, rows, kF16, bound_of(kF16, kDim)), 0);

  OperandFormat finer = kF16;
  finer.roundoff /= 2;
  EXPECT_EQ(wrongly_dropped(query, rows, kF16, bound_of(finer, kDim)), 1);
}

TEST(ErrorBound, KeepsTheLargestProducts) {
  Clouds clouds;
  for (const int dim : {1, 16, 1000}) {
    for (const double size : {1e-7, 1.0, 300.0}) {
      const Point query = clouds.around(Point(dim, 256 / std::sqrt(dim)), 1);
      const Point low_query = rounded(query, kF16);
      std::vector<Scored> scored;
      float longest = 0;
      for (const Point& row : clouds.around(Point(dim, size), size / 300, 200)) {
        const Point low_row = rounded(row, kF16);
        longest = std::max(longest, 2 * half_norm(low_row));
        scored.push_back({-std::inner_product(row.begin(), row.end(), query.begin(), 0.0),
                          static_cast<float>(truncating_dot(low_query, low_row, 0))});
      }
      const float term = ErrorBound::largest_product(2 * half_norm(low_query), longest);
      const float highest = std::ranges::max(scored, {}, &Scored::score).score;
      const float threshold = ErrorBound::of_products(kF16, dim).threshold(term, highest);
      EXPECT_GE(std::ranges::min(scored, {}, &Scored::distance).score, threshold);
      EXPECT_GT(threshold, highest - term / 200);
    }
  }
}

TEST(ErrorBound, AllowsForDisplacedPoints) {
  // Four points move: a row at distance 1 may seem to be at 1.04 and lose to one that is farther.
  const auto score_at = [](float distance) { return -distance * distance / 2; };
  const float threshold =
      ErrorBound::of_distances(kF32, 8, Terms::added_after, 0.01).threshold(0, score_at(1));
  EXPECT_LT(threshold, score_at(1.04F));
  EXPECT_GT(threshold, score_at(1.041F));
}

TEST(ErrorBound, LeavesFewCandidatesOnOrdinaryData) {
  Clouds clouds;
  constexpr int kDim = 128;
  constexpr int kNeighbours = 20;
  const Point query = clouds.around(Point(kDim), 1);
  std::vector<Scored> scored = score(query, clouds.around(Point(kDim), 1, 2000), kF16);
  std::ranges::sort(scored, std::greater{}, &Scored::score);
  const float threshold =
      bound_of(kF16, kDim)
          .threshold(half_norm(rounded(query, kF16)), scored[kNeighbours - 1].score);
  EXPECT_LT(scored[kNeighbours * 3 / 2].score, threshold);
}

TEST(ErrorBound, DecidesNothingNearTheEndOfTheRange) {
  const ErrorBound bound = bound_of(kF16, 4);
  const float clamped = kF16.largest * kF16.largest / 2;
  EXPECT_EQ(bound.threshold(clamped, clamped), ErrorBound::kUndecided);
  EXPECT_EQ(bound.threshold(1, -clamped), ErrorBound::kUndecided);
  EXPECT_EQ(bound.threshold(1, -std::numeric_limits<float>::infinity()), ErrorBound::kUndecided);
}

}  // namespace
}  // namespace bench::search::gpu
