// The ways to multiply codes, included once for each instruction set. Each starts a sum for a row
// and a vector of queries, adds the product of one word to it, and turns it into a score.
#if defined(BENCH_SEARCH_CPU_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BENCH_SEARCH_CPU_PRODUCTS_INL
#undef BENCH_SEARCH_CPU_PRODUCTS_INL
#else
#define BENCH_SEARCH_CPU_PRODUCTS_INL
#endif

#include "workloads/search/cpu/filter.hpp"
#include "workloads/search/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bench::search::cpu::HWY_NAMESPACE {

using Floats = Vector<float>;
using Ints = Vector<std::int32_t>;
using Words = Vector<Word>;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<std::int32_t> kInts;
inline constexpr hn::ScalableTag<Word> kWords;

struct FloatProducts {
  using Sum = Floats;
  static constexpr Coding kQueries = {};
  static constexpr Coding kRows = {};
  static constexpr int kVectors = 3;
  static constexpr int kBreakEven = 3;
  static constexpr int kFewestDims = 1;

  static HWY_INLINE Sum start(const Terms& row, const Panel& panel, int lane) {
    return hn::Set(kFloats, row.bias) + hn::Load(kFloats, panel.bias + lane);
  }
  static HWY_INLINE Sum add(Sum sum, Words queries, Words row) {
    return hn::NegMulAdd(hn::BitCast(kFloats, queries), hn::BitCast(kFloats, row), sum);
  }
  static HWY_INLINE Floats score(Sum sum, const Terms&, const Panel&, int) { return sum; }
};

/// What the ways to multiply bytes have in common.
template <int kShift>
struct ShiftedBytes {
  using Sum = Ints;
  static constexpr Coding kQueries = {.range = kShift - 1, .shift = kShift};
  static constexpr Coding kRows = {.range = 127};

  static HWY_INLINE Sum start(const Terms& row, const Panel&, int) {
    return hn::Set(kInts, -kShift * row.sum);
  }
  static HWY_INLINE Floats score(Sum sum, const Terms& row, const Panel& panel, int lane) {
    return hn::NegMulAdd(hn::ConvertTo(kFloats, sum),
                         hn::Set(kFloats, row.step) * hn::Load(kFloats, panel.step + lane),
                         FloatProducts::start(row, panel, lane));
  }
};

// Highway 1.0 has no products of bytes.
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3

/// Four products in three instructions. Queries have 7 bits, so that pairs fit in 16.
struct PairedByteProducts : ShiftedBytes<64> {
  static constexpr int kVectors = HWY_TARGET == HWY_AVX3 ? 3 : 2;
  static constexpr int kBreakEven = 48;
  static constexpr int kFewestDims = 64;

  static HWY_INLINE Sum add(Sum sum, Words queries, Words row) {
#if HWY_TARGET == HWY_AVX3
    return sum +
           Sum{_mm512_madd_epi16(_mm512_maddubs_epi16(queries.raw, row.raw), _mm512_set1_epi16(1))};
#else
    return sum +
           Sum{_mm256_madd_epi16(_mm256_maddubs_epi16(queries.raw, row.raw), _mm256_set1_epi16(1))};
#endif
  }
};

#endif
#if HWY_TARGET == HWY_AVX3

/// Four products in one instruction. Assembly spares compiling everything for one more target.
struct VnniProducts : ShiftedBytes<128> {
  static constexpr int kVectors = 3;
  static constexpr int kBreakEven = 20;
  static constexpr int kFewestDims = 16;

  static HWY_INLINE Sum add(Sum sum, Words queries, Words row) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(queries.raw), "v"(row.raw));
    return sum;
  }
};

#endif

}  // namespace bench::search::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
