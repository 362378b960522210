// Scoring on Intel's matrix unit. One instruction multiplies 16 rows by 16 queries by 16 words, in
// the layouts that the vector code uses too. tmm0-2 hold sums, tmm3-5 queries, and tmm6 rows.
#if defined(BENCH_SEARCH_CPU_AMX_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BENCH_SEARCH_CPU_AMX_INL
#undef BENCH_SEARCH_CPU_AMX_INL
#else
#define BENCH_SEARCH_CPU_AMX_INL
#endif

#include "kernels/search/cpu/tiles-inl.hpp"

#if HWY_TARGET == HWY_AVX3
HWY_BEFORE_NAMESPACE();
namespace bench::search::cpu::HWY_NAMESPACE {

inline constexpr int kAmxSide = 16;

struct AmxProducts : ByteScores {
  static constexpr Coding kRows = {.range = 127, .word_multiple = kAmxSide};
  static constexpr Coding kQueries = kRows;
  static constexpr int kVectors = 3;
  static constexpr int kBreakEven = 16;
  static constexpr int kFewestDims = 20;
};

struct alignas(64) AmxLayout {
  std::uint8_t palette = 1;
  std::uint8_t reserved[15] = {};
  std::uint16_t row_bytes[16] = {64, 64, 64, 64, 64, 64, 64};
  std::uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16};
};

inline constexpr AmxLayout kAmxLayout;
inline constexpr std::int64_t kAmxPanelBytes = AmxProducts::kVectors * sizeof(Words);

/// May read one group of rows past the chunk.
HWY_INLINE void amx_multiply(const FilterJob& job, int first_row) {
  const Word* const rows = job.chunk.words + first_row * job.word_count;
  asm volatile("tilezero %%tmm0; tilezero %%tmm1; tilezero %%tmm2" : :);
  for (std::int64_t word = 0; word < job.word_count; word += kAmxSide) {
    const Word* const later_rows = rows + (2 * job.word_count + word) * kAmxSide;
    for (int line = 0; line < kAmxSide; ++line) __builtin_prefetch(later_rows + line * 16, 0, 2);
    asm volatile(
        "tileloadd (%0,%1), %%tmm6;"
        "tileloadd (%2,%3), %%tmm3; tdpbssd %%tmm3, %%tmm6, %%tmm0;"
        "tileloadd 64(%2,%3), %%tmm4; tdpbssd %%tmm4, %%tmm6, %%tmm1;"
        "tileloadd 128(%2,%3), %%tmm5; tdpbssd %%tmm5, %%tmm6, %%tmm2"
        :
        : "r"(rows + word), "r"(job.word_count * sizeof(Word)),
          "r"(job.panel.words + word * AmxProducts::kVectors * kWidth), "r"(kAmxPanelBytes));
  }
}

HWY_INLINE void score_chunk(AmxProducts, const FilterJob& job, KeptStrips* kept) {
  asm volatile("ldtilecfg %0" : : "m"(kAmxLayout) : "memory");
  amx_multiply(job, 0);
  for (int row = 0; row < job.chunk.rows; row += kAmxSide) {
    Tile<AmxProducts> sums[kAmxSide / kTileRows];
    asm volatile(
        "tilestored %%tmm0, (%1,%2); tilestored %%tmm1, 64(%1,%2); tilestored %%tmm2, 128(%1,%2)"
        : "=m"(sums)
        : "r"(sums), "r"(kAmxPanelBytes));
    // The matrix unit works on the next rows while the vector units finish these.
    if (row + kAmxSide < job.chunk.rows) amx_multiply(job, row + kAmxSide);
    keep_strips<AmxProducts>(job, row, sums[0], kept);
    if (row + kTileRows < job.chunk.rows) {
      keep_strips<AmxProducts>(job, row + kTileRows, sums[1], kept);
    }
  }
  asm volatile("tilerelease" : : : "memory");
}

}  // namespace bench::search::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
