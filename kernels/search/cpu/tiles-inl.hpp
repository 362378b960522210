// Scoring: a tile of rows by vectors of queries stays in registers until it is complete. A strip of
// it is kept only if some lane beats its limit.
#if defined(BENCH_SEARCH_CPU_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BENCH_SEARCH_CPU_TILES_INL
#undef BENCH_SEARCH_CPU_TILES_INL
#else
#define BENCH_SEARCH_CPU_TILES_INL
#endif

#include <limits>

#include "kernels/search/cpu/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bench::search::cpu::HWY_NAMESPACE {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr int kWidth = kLanes<float>;
/// With three vectors of queries, the sums take three quarters of the registers.
inline constexpr int kTileRows = HWY_TARGET == HWY_AVX3 ? 8 : 4;
inline constexpr int kStripRows = kGroupSize;
inline constexpr int kMaxStrips = kMaxChunkRows / kStripRows;

/// The scores of one vector of queries in one group of rows, which is one tile or two.
struct Strip {
  float least[kWidth];
  float scores[kStripRows][kWidth];
};

/// The strips of one vector of queries that may hold a candidate.
struct KeptStrips {
  Strip* strips;
  int count;
  int first_rows[kMaxStrips];
};

HWY_INLINE bool any_under(Floats scores, Floats limits) {
  return !hn::AllFalse(kFloats, scores < limits);
}

HWY_INLINE Floats loosest_row_limit(const FilterJob& job, int first_row) {
  if (job.row_limits == nullptr) return hn::Set(kFloats, -kInfinity);
  const hn::CappedTag<float, kStripRows> d;
  auto loosest = hn::LoadU(d, job.row_limits + first_row);
  for (int row = hn::Lanes(d); row < kStripRows; row += hn::Lanes(d)) {
    loosest = hn::Max(loosest, hn::LoadU(d, job.row_limits + first_row + row));
  }
  return hn::Set(kFloats, hn::GetLane(hn::MaxOfLanes(d, loosest)));
}

template <class Products>
using Tile = typename Products::Sum[kTileRows][Products::kVectors];

template <class Products>
HWY_INLINE void add_word(const FilterJob& job, const Word* rows, std::int64_t word,
                         Tile<Products>& sums) {
  constexpr int kVectors = Products::kVectors;
  Words queries[kVectors];
  HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) {
    queries[v] = hn::Load(kWords, job.panel.words + (word * kVectors + v) * kWidth);
  }
  HWY_UNROLL(8) for (int row = 0; row < kTileRows; ++row) {
    const Words code = hn::Set(kWords, rows[row * job.word_count + word]);
    HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) {
      sums[row][v] = Products::add(sums[row][v], queries[v], code);
    }
  }
}

template <class Products>
HWY_INLINE void multiply_tile(const FilterJob& job, int first_row, Tile<Products>& sums) {
  constexpr int kVectors = Products::kVectors;
  const Panel& panel = job.panel;
  const std::int64_t word_count = job.word_count;
  const Terms* const terms = job.chunk.terms + first_row;
  const Word* const rows = job.chunk.words + first_row * word_count;

  HWY_UNROLL(8) for (int row = 0; row < kTileRows; ++row) {
    HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) {
      sums[row][v] = Products::start(terms[row], panel, v * kWidth);
    }
  }
  // A small tile does too little with one word to hide the loop's own instructions.
  constexpr int kStep = kTileRows < kStripRows ? 4 : 1;
  std::int64_t word = 0;
  for (; word + kStep <= word_count; word += kStep) {
    // The next tile's rows. The hardware does not follow several streams within a page.
    __builtin_prefetch(rows + (word_count + word) * kTileRows);
    HWY_UNROLL(4) for (int i = 0; i < kStep; ++i) add_word<Products>(job, rows, word + i, sums);
  }
  for (; kStep > 1 && word < word_count; ++word) add_word<Products>(job, rows, word, sums);
}

template <class Products>
HWY_INLINE void keep_strips(const FilterJob& job, int first_row, const Tile<Products>& sums,
                            KeptStrips* kept) {
  constexpr int kVectors = Products::kVectors;
  // Always stored, and overwritten unless it is kept: a branch here would be mispredicted.
  Strip* strips[kVectors];
  for (int v = 0; v < kVectors; ++v) strips[v] = &kept[v].strips[kept[v].count];
  const int above = kTileRows < kStripRows ? first_row % kStripRows : 0;
  Floats least[kVectors];
  // Row by row, or the terms of all rows would crowd the sums out of their registers.
  HWY_UNROLL(8) for (int row = 0; row < kTileRows; ++row) {
    const Terms terms = job.chunk.terms[first_row + row];
    HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) {
      const Floats scores = Products::score(sums[row][v], terms, job.panel, v * kWidth);
      hn::Store(scores, kFloats, strips[v]->scores[above + row]);
      least[v] = row == 0 ? scores : hn::Min(least[v], scores);
    }
  }
  if (above + kTileRows < kStripRows) {
    for (int v = 0; v < kVectors; ++v) hn::Store(least[v], kFloats, strips[v]->least);
    return;
  }
  const Floats row_limit = loosest_row_limit(job, first_row - above);
  HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) {
    if (kTileRows < kStripRows) least[v] = hn::Min(least[v], hn::Load(kFloats, strips[v]->least));
    hn::Store(least[v], kFloats, strips[v]->least);
    const Floats limits = hn::Max(hn::LoadU(kFloats, job.query_limits + v * kWidth), row_limit);
    kept[v].first_rows[kept[v].count] = first_row - above;
    kept[v].count += any_under(least[v], limits);
  }
}

template <class Products>
HWY_INLINE void score_chunk(Products, const FilterJob& job, KeptStrips* kept) {
  for (int row = 0; row < job.chunk.rows; row += kTileRows) {
    Tile<Products> sums;
    multiply_tile<Products>(job, row, sums);
    keep_strips<Products>(job, row, sums, kept);
  }
}

}  // namespace bench::search::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
