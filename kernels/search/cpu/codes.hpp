// Points as the filter reads them, each with the bound of its own error. For any two of them,
//
//   score = bias(q) + bias(t) - q.t  <  Frame::score_of(distance)  <  score + slack(q) + slack(t)
//
// where q.t is the product of the codes and `distance` is what the exact pass computes. The bound
// is derived in docs/cpu-search.md.
#pragma once

#include <cstdint>

#include "kernels/math.hpp"
#include "kernels/search/cpu/frame.hpp"
#include "kernels/search/cpu/task.hpp"

namespace bench::search::cpu {

/// Four bytes of a point: one float, or four integers.
using Word = std::uint32_t;

/// Where sums of products have only 16 bits, they run over a block of this many words. There are
/// two: of the first two bytes of each word, and of the last two.
inline constexpr int kBlockWords = 16;

struct Coding {
  /// Integers lie in [-range, range]. 0 means floats.
  int range = 0;
  /// Added to each integer.
  int shift = 0;
  /// Zeros pad a point to a multiple of this many words.
  int word_multiple = 1;
  /// Any value gives a bound, if both points have the same. It is tightest where this is the
  /// relative error of the integers.
  float typical_error = 1.0F / 160;
  /// Keeps the integers so small that the two sums of a block fit.
  bool has_short_sums = false;
  /// Of the other side. If there is one, a word for each block follows the point: the values at
  /// which its two sums start, so as to undo that shift.
  int other_shift = 0;

  std::int64_t value_words(std::int64_t dim) const {
    return range == 0 ? dim : round_up(ceil_div(dim, 4), word_multiple);
  }
  std::int64_t words(std::int64_t dim) const {
    return value_words(dim) + (other_shift == 0 ? 0 : ceil_div(value_words(dim), kBlockWords));
  }
};

struct Terms {
  /// Infinite for an absent point, which then passes no test.
  float bias;
  float slack;
  /// Of integers: what 1 stands for, and their sum without the shift.
  float step;
  std::int32_t sum;
};

/// Points are encoded this many at a time.
inline constexpr int kGroupSize = 8;

/// Beyond this the bound's first-order terms no longer cover the rest, and integers overflow.
inline constexpr std::int64_t kMaxCodedDim = 1 << 16;

/// The floats of scratch memory that an encoder needs. They must start as zeros.
constexpr std::int64_t encoder_scratch(std::int64_t dim) { return kGroupSize * round_up(dim, 16); }

/// Writes the words and terms of kGroupSize points, of which those beyond `group` are absent.
template <class T>
using Encoder = void (*)(const Points<T>& points, Range group, const Frame<T>& frame, Coding coding,
                         float* scratch, Word* words, Terms* terms);

template <class T>
Encoder<T> choose_encoder();

}  // namespace bench::search::cpu
