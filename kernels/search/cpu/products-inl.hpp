// The ways to multiply codes, included once for each instruction set. Each starts a sum for a row
// and a vector of queries, adds the product of one word to it, and turns it into a score.
#if defined(BENCH_SEARCH_CPU_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BENCH_SEARCH_CPU_PRODUCTS_INL
#undef BENCH_SEARCH_CPU_PRODUCTS_INL
#else
#define BENCH_SEARCH_CPU_PRODUCTS_INL
#endif

#include "kernels/search/cpu/filter.hpp"
#include "kernels/search/cpu/vectors-inl.hpp"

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

struct ByteScores {
  using Sum = Ints;

  static HWY_INLINE Floats score(Sum sum, const Terms& row, const Panel& panel, int lane) {
    return hn::NegMulAdd(hn::ConvertTo(kFloats, sum),
                         hn::Set(kFloats, row.step) * hn::Load(kFloats, panel.step + lane),
                         FloatProducts::start(row, panel, lane));
  }
};

/// Vector units multiply unsigned bytes by signed ones. A sum starts by undoing the queries' shift.
template <int kShift>
struct ShiftedBytes : ByteScores {
  static constexpr Coding kQueries = {.range = kShift - 1, .shift = kShift};
  static constexpr Coding kRows = {.range = 127};

  static HWY_INLINE Sum start(const Terms& row, const Panel&, int) {
    return hn::Set(kInts, -kShift * row.sum);
  }
};

// Highway 1.0 has no products of bytes. Assembly serves both widths, and needs no further target.
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3

/// Four products in three instructions. Queries have 7 bits, so that pairs fit in 16.
struct PairedByteProducts : ShiftedBytes<64> {
  static constexpr int kVectors = HWY_TARGET == HWY_AVX3 ? 3 : 2;
  static constexpr int kBreakEven = 48;
  static constexpr int kFewestDims = HWY_TARGET == HWY_AVX3 ? 64 : 20;

  static HWY_INLINE Sum add(Sum sum, Words queries, Words row) {
    const Vector<std::int16_t> ones = hn::Set(hn::ScalableTag<std::int16_t>(), 1);
    Sum products;
    asm("vpmaddubsw %3, %2, %1; vpmaddwd %4, %1, %1; vpaddd %1, %0, %0"
        : "+v"(sum.raw), "=&v"(products.raw)
        : "v"(queries.raw), "v"(row.raw), "v"(ones.raw));
    return sum;
  }
};

#endif
#if HWY_TARGET == HWY_AVX3

/// Four products in one instruction.
struct VnniProducts : ShiftedBytes<128> {
  static constexpr int kVectors = 3;
  static constexpr int kBreakEven = 20;
  static constexpr int kFewestDims = 20;

  static HWY_INLINE Sum add(Sum sum, Words queries, Words row) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(queries.raw), "v"(row.raw));
    return sum;
  }
};

#endif

}  // namespace bench::search::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
