#include "kernels/search/cpu/codes.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "kernels/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/search/cpu/codes.cpp"
#include <hwy/foreach_target.h>

#include "kernels/search/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bench::search::cpu::HWY_NAMESPACE {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr Terms kAbsent = {.bias = kInfinity};

/// A point so far out that its products could overflow passes every test instead.
constexpr float kLargestSquaredNorm = 0x1p80F;
constexpr Terms kFarOut = {.bias = -0x1p100F, .slack = kInfinity};

/// Rounding adds at most 2.83 to the norm of the 32 integers in a short sum, and by Cauchy-Schwarz
/// two norms of 181 keep their product within 16 bits.
constexpr float kLargestShortNorm = 178;

HWY_INLINE void store_floats(Vector<float> values, float* target) {
  hn::StoreU(values, hn::ScalableTag<float>(), target);
}

HWY_INLINE void store_floats(Vector<double> values, float* target) {
  const hn::Rebind<float, hn::ScalableTag<double>> d;
  hn::StoreU(hn::DemoteTo(d, values), d, target);
}

template <class T>
HWY_INLINE void move_into_frame(const T* point, std::int64_t dim, const Frame<T>& frame,
                                float* moved) {
  const hn::ScalableTag<T> d;
  const Vector<T> scale = hn::Set(d, frame.scale);
  const T* const centre = frame.centre.data();
  std::int64_t i = 0;
  for (; i + kLanes<T> <= dim; i += kLanes<T>) {
    store_floats((hn::LoadU(d, point + i) - hn::LoadU(d, centre + i)) * scale, moved + i);
  }
  if (i < dim) {
    store_floats((load_tail(point + i, dim - i) - load_tail(centre + i, dim - i)) * scale,
                 moved + i);
  }
}

/// Of a point where it stands, in the frame's scale.
template <class T>
HWY_INLINE float uncentred_norm(const T* point, std::int64_t dim, const Frame<T>& frame) {
  const hn::ScalableTag<T> d;
  const Vector<T> scale = hn::Set(d, frame.scale);
  Vector<T> sum = hn::Zero(d);
  for (std::int64_t i = 0; i < dim; i += kLanes<T>) {
    const Vector<T> value =
        scale * (i + kLanes<T> <= dim ? hn::LoadU(d, point + i) : load_tail(point + i, dim - i));
    sum = hn::MulAdd(value, value, sum);
  }
  return static_cast<float>(sum_of_lanes(sum));
}

/// Of the values that meet in one short sum.
HWY_INLINE float largest_short_norm(const float* values, std::int64_t dim) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> ints;
  const auto is_last_two = hn::RebindMask(d, hn::TestBit(hn::Iota(ints, 0), hn::Set(ints, 2)));
  float largest = 0;
  for (std::int64_t block = 0; block < dim; block += 4 * kBlockWords) {
    Vector<float> squares = hn::Zero(d);
    for (std::int64_t i = block; i < std::min(dim, block + 4 * kBlockWords); i += kLanes<float>) {
      const Vector<float> value = hn::LoadU(d, values + i);
      squares = hn::MulAdd(value, value, squares);
    }
    largest = std::max({largest, sum_of_lanes(hn::IfThenElseZero(is_last_two, squares)),
                        sum_of_lanes(hn::IfThenZeroElse(is_last_two, squares))});
  }
  return std::sqrt(largest);
}

/// See Coding::other_shift. The sums wrap around, which does no harm if they end within range.
HWY_INLINE void append_starts(Word* words, std::int64_t count, int other_shift) {
  const auto* const bytes = reinterpret_cast<const std::int8_t*>(words);
  for (std::int64_t block = 0; block < count; block += kBlockWords) {
    int first_two = 0;
    int last_two = 0;
    for (std::int64_t word = block; word < std::min(count, block + kBlockWords); ++word) {
      first_two += bytes[4 * word] + bytes[4 * word + 1];
      last_two += bytes[4 * word + 2] + bytes[4 * word + 3];
    }
    words[count + block / kBlockWords] = (static_cast<Word>(-other_shift * first_two) & 0xFFFF) |
                                         static_cast<Word>(-other_shift * last_two) << 16;
  }
}

/// Overwrites the start of `values` with their bytes. Returns the squared norm of what was lost.
HWY_INLINE float round_to_bytes(float* values, std::int64_t dim, Coding coding, Terms& terms) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> ints;
  const hn::RebindToUnsigned<decltype(d)> words;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;

  Vector<float> largest = hn::Set(d, 0x1p-50F);  // Keeps the product of two steps normal.
  for (std::int64_t i = 0; i < dim; i += kLanes<float>) {
    largest = hn::Max(largest, hn::Abs(hn::LoadU(d, values + i)));
  }
  const float extent = hn::GetLane(hn::MaxOfLanes(d, largest));
  terms.step = extent / coding.range;
  if (coding.has_short_sums) {
    terms.step = std::max(terms.step, largest_short_norm(values, dim) * (1 / kLargestShortNorm));
  }
  const Vector<float> step = hn::Set(d, terms.step);
  const Vector<float> steps_per_unit = hn::Set(d, 1 / terms.step);

  Vector<float> lost = hn::Zero(d);
  Vector<std::int32_t> sum = hn::Zero(ints);
  for (std::int64_t i = 0; i < dim; i += kLanes<float>) {
    const Vector<float> value = hn::LoadU(d, values + i);
    const Vector<std::int32_t> code = hn::NearestInt(value * steps_per_unit);
    const Vector<float> error = hn::NegMulAdd(hn::ConvertTo(d, code), step, value);
    lost = hn::MulAdd(error, error, lost);
    sum += code;
    hn::StoreU(hn::TruncateTo(bytes, hn::BitCast(words, code + hn::Set(ints, coding.shift))), bytes,
               reinterpret_cast<std::uint8_t*>(values) + i);
  }
  terms.sum = sum_of_lanes(sum);
  return sum_of_lanes(lost);
}

template <class T>
void encode(const Points<T>& points, Range group, const Frame<T>& frame, Coding coding,
            float* scratch, Word* words, Terms* terms) {
  const std::int64_t dim = points.dim;
  const std::int64_t stride = encoder_scratch(dim) / kGroupSize;
  const std::int64_t word_count = coding.words(dim);
  const float rounding = (6 * dim + 48) * 0x1p-24F;
  const float underflow = dim * (2 * frame.score_of(std::numeric_limits<T>::min()) + 0x1p-120F);

  // A loop to each stage, so that a stage's stores have landed before the next one loads them.
  for (int i = 0; i < group.count; ++i) {
    move_into_frame(points[group.first + i], dim, frame, scratch + i * stride);
  }
  for (int i = 0; i < kGroupSize; ++i) {
    float* const values = scratch + i * stride;
    const bool is_absent = i >= group.count || points.is_absent(group.first + i);
    const float norm = sum_of_terms(values, values, round_up(dim, kLanes<float>), AddProduct());
    // -2 q.x = |q - x|^2 - |q|^2 - |x|^2
    const float own =
        frame.by_product && !is_absent ? uncentred_norm(points[group.first + i], dim, frame) : 0;
    if (is_absent || norm + own > kLargestSquaredNorm) {
      std::fill_n(values, word_count, 0.0F);
      terms[i] = is_absent ? kAbsent : kFarOut;
      continue;
    }
    float slack = rounding * (norm + own) + underflow;
    if (coding.range != 0) {
      const float lost = round_to_bytes(values, dim, coding, terms[i]);
      std::fill(reinterpret_cast<char*>(values) + dim, reinterpret_cast<char*>(values + word_count),
                0);
      slack += coding.typical_error * norm + (2 + 1 / coding.typical_error) * lost;
    }
    terms[i].bias = (norm - own - slack) / 2;
    terms[i].slack = slack;
  }
  for (int i = 0; i < kGroupSize; ++i) {
    std::memcpy(words + i * word_count, scratch + i * stride, word_count * sizeof(Word));
    if (coding.other_shift != 0) {
      append_starts(words + i * word_count, coding.value_words(dim), coding.other_shift);
    }
  }
}

}  // namespace
}  // namespace bench::search::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::search::cpu {

template <class T>
Encoder<T> choose_encoder() {
  return BENCH_SIMD_DISPATCH(encode<T>);
}

template Encoder<float> choose_encoder();
template Encoder<double> choose_encoder();

}  // namespace bench::search::cpu
#endif
