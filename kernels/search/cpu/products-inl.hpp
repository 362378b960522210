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
#if HWY_TARGET == HWY_AVX2
    // A tile needs all 16 registers. Left to itself, GCC reorders and loads queries many times.
    asm volatile("vfnmadd231ps %2, %1, %0" : "+v"(sum.raw) : "v"(queries.raw), "v"(row.raw));
    return sum;
#else
    return hn::NegMulAdd(hn::BitCast(kFloats, queries), hn::BitCast(kFloats, row), sum);
#endif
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

// Vector units multiply unsigned bytes by signed ones, so one side is shifted. Highway 1.0 has no
// such products. Assembly needs no further target.
#if HWY_TARGET == HWY_AVX3

/// Four products in one instruction. A sum starts by undoing the queries' shift.
struct VnniProducts : ByteScores {
  static constexpr Coding kQueries = {.range = 127, .shift = 128};
  static constexpr Coding kRows = {.range = 127};
  static constexpr int kVectors = 3;
  static constexpr int kBreakEven = 20;
  static constexpr int kFewestDims = 20;

  static HWY_INLINE Sum start(const Terms& row, const Panel&, int) {
    return hn::Set(kInts, -kQueries.shift * row.sum);
  }
  static HWY_INLINE Sum add(Sum sum, Words queries, Words row) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(queries.raw), "v"(row.raw));
    return sum;
  }
};

#endif

}  // namespace bench::search::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
