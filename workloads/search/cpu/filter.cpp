// A tile of scores stays in registers until it is complete, and is then dropped unless some lane
// beats its limit. The strips that are kept first tighten the limits, and then give the candidates.
#include "workloads/search/cpu/filter.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "frameworks/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/search/cpu/filter.cpp"
#include <hwy/foreach_target.h>

#include "workloads/search/cpu/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bench::search::cpu::HWY_NAMESPACE {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr int kWidth = kLanes<float>;
/// With three vectors of queries, the sums take three quarters of the registers.
constexpr int kTileRows = HWY_TARGET == HWY_AVX3 ? 8 : 4;
constexpr int kMaxTiles = kMaxChunkRows / kTileRows;

/// The scores of one vector of queries in one tile.
struct Strip {
  float least[kWidth];
  float scores[kTileRows][kWidth];
};

/// The strips of one vector of queries that may hold a candidate.
struct KeptStrips {
  Strip* strips;
  int count;
  int first_rows[kMaxTiles];
};

HWY_INLINE bool any_under(Floats scores, Floats limits) {
  return !hn::AllFalse(kFloats, scores < limits);
}

HWY_INLINE Floats loosest_row_limit(const FilterJob& job, int first_row) {
  if (job.row_limits == nullptr) return hn::Set(kFloats, -kInfinity);
  const hn::CappedTag<float, kTileRows> d;
  auto loosest = hn::LoadU(d, job.row_limits + first_row);
  for (int row = hn::Lanes(d); row < kTileRows; row += hn::Lanes(d)) {
    loosest = hn::Max(loosest, hn::LoadU(d, job.row_limits + first_row + row));
  }
  return hn::Set(kFloats, hn::GetLane(hn::MaxOfLanes(d, loosest)));
}

template <class Products>
HWY_INLINE void score_tile(const FilterJob& job, int first_row, KeptStrips* kept) {
  constexpr int kVectors = Products::kVectors;
  const Panel& panel = job.panel;
  const std::int64_t word_count = job.word_count;
  const Terms* const terms = job.chunk.terms + first_row;
  const Word* const rows = job.chunk.words + first_row * word_count;

  typename Products::Sum sums[kTileRows][kVectors];
  HWY_UNROLL(8) for (int row = 0; row < kTileRows; ++row) {
    HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) {
      sums[row][v] = Products::start(terms[row], panel, v * kWidth);
    }
  }
  std::int64_t word = 0;
  do {
    // The next tile's rows. The hardware does not follow several streams within a page.
    __builtin_prefetch(rows + (word_count + word) * kTileRows);
    Words queries[kVectors];
    HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) {
      queries[v] = hn::Load(kWords, panel.words + (word * kVectors + v) * kWidth);
    }
    HWY_UNROLL(8) for (int row = 0; row < kTileRows; ++row) {
      const Words code = hn::Set(kWords, rows[row * word_count + word]);
      HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) {
        sums[row][v] = Products::add(sums[row][v], queries[v], code);
      }
    }
  } while (++word < word_count);

  const Floats row_limit = loosest_row_limit(job, first_row);
  HWY_UNROLL(8) for (int v = 0; v < kVectors; ++v) {
    // Always stored, and overwritten unless it is kept: a branch here would be mispredicted.
    const int count = kept[v].count;
    Strip& strip = kept[v].strips[count];
    Floats least;
    HWY_UNROLL(8) for (int row = 0; row < kTileRows; ++row) {
      const Floats scores = Products::score(sums[row][v], terms[row], panel, v * kWidth);
      hn::Store(scores, kFloats, strip.scores[row]);
      least = row == 0 ? scores : hn::Min(least, scores);
    }
    hn::Store(least, kFloats, strip.least);
    const Floats limits = hn::Max(hn::LoadU(kFloats, job.query_limits + v * kWidth), row_limit);
    kept[v].first_rows[count] = first_row;
    kept[v].count = count + any_under(least, limits);
  }
}

/// Limits that k of the kept rows are known to beat, found without a branch on the data. This is
/// what spares a query that has just started from offering its queue every row.
HWY_INLINE Floats limits_within(const FilterJob& job, const KeptStrips& kept, int lane) {
  int count = kept.count;
  while (count > 0 && kept.first_rows[count - 1] + kTileRows > job.findable_rows) --count;
  const Floats none = hn::Set(kFloats, kInfinity);
  if (count < 2 * job.k) return none;

  // Sorting only the best of each of a few sets costs less, and loosens the limits little.
  const int k = job.k;
  const int sets = std::min(count, 6 * k);
  Floats best[kMaxTiles / 2];
  std::fill_n(best, k, none);
  for (int set = 0; set < sets; ++set) {
    Floats bound = none;
    for (int i = set; i < count; i += sets) {
      const float slack = job.chunk.terms[kept.first_rows[i] & -kGroupSize].slack;
      bound = hn::Min(bound, hn::Load(kFloats, kept.strips[i].least) + hn::Set(kFloats, slack));
    }
    for (int place = 0; place < k; ++place) {
      const Floats held = best[place];
      best[place] = hn::Min(held, bound);
      bound = hn::Max(held, bound);
    }
  }
  return best[k - 1] + hn::Load(kFloats, job.panel.slack + lane);
}

HWY_INLINE std::uint16_t lanes_under(Floats scores, Floats limits) {
  std::uint8_t bits[8] = {};
  hn::StoreMaskBits(kFloats, scores < limits, bits);
  return bits[0] | bits[1] << 8;
}

/// Narrows from strips to rows to lanes. The first two steps append without branching.
HWY_INLINE Candidate* list_candidates(const FilterJob& job, const KeptStrips& kept, Floats limits,
                                      int first_lane, Candidate* candidates) {
  int strips[kMaxTiles];
  int strip_count = 0;
  for (int i = 0; i < kept.count; ++i) {
    strips[strip_count] = i;
    strip_count += any_under(hn::Load(kFloats, kept.strips[i].least),
                             hn::Max(limits, loosest_row_limit(job, kept.first_rows[i])));
  }

  std::uint16_t places[kMaxChunkRows];
  std::uint16_t lanes[kMaxChunkRows];
  int hit_count = 0;
  for (int i = 0; i < strip_count; ++i) {
    const int strip = strips[i];
    HWY_UNROLL(8) for (int row = 0; row < kTileRows; ++row) {
      const Floats either =
          job.row_limits == nullptr
              ? limits
              : hn::Max(limits, hn::Set(kFloats, job.row_limits[kept.first_rows[strip] + row]));
      const auto under = lanes_under(hn::Load(kFloats, kept.strips[strip].scores[row]), either);
      places[hit_count] = strip * kTileRows + row;
      lanes[hit_count] = under;
      hit_count += under != 0;
    }
  }

  for (int i = 0; i < hit_count; ++i) {
    const int strip = places[i] / kTileRows;
    const int row = places[i] % kTileRows;
    unsigned rest = lanes[i];
    do {
      const int lane = std::countr_zero(rest);
      *candidates++ = {.score = kept.strips[strip].scores[row][lane],
                       .lane = static_cast<std::uint16_t>(first_lane + lane),
                       .row = static_cast<std::uint16_t>(kept.first_rows[strip] + row)};
      rest &= rest - 1;
    } while (rest != 0);
  }
  return candidates;
}

template <class Products>
int run(const FilterJob& shared_job, FilterScratch& scratch) {
  constexpr int kVectors = Products::kVectors;
  static_assert(kVectors * kMaxTiles * sizeof(Strip) <= sizeof(scratch.scores));
  const FilterJob job = shared_job;  // Vector stores may alias anything but a local.

  KeptStrips kept[kVectors];
  for (int v = 0; v < kVectors; ++v) {
    kept[v].strips = reinterpret_cast<Strip*>(scratch.scores) + v * kMaxTiles;
    kept[v].count = 0;
  }
  for (int row = 0; row < job.chunk.rows; row += kTileRows) score_tile<Products>(job, row, kept);

  Candidate* end = scratch.candidates;
  for (int v = 0; v < kVectors; ++v) {
    const int lane = v * kWidth;
    const Floats limits =
        hn::Min(hn::LoadU(kFloats, job.query_limits + lane), limits_within(job, kept[v], lane));
    end = list_candidates(job, kept[v], limits, lane, end);
  }
  return end - scratch.candidates;
}

template <class Products>
Filter filter_of() {
  static_assert(Products::kVectors * kWidth <= kMaxPanelWidth);
  return {.queries = Products::kQueries,
          .rows = Products::kRows,
          .panel_width = Products::kVectors * kWidth,
          .break_even = Products::kBreakEven,
          .fewest_dims = Products::kFewestDims,
          .run = run<Products>};
}

Filter with_floats() { return filter_of<FloatProducts>(); }

std::optional<Filter> with_bytes() {
#if HWY_TARGET == HWY_AVX3
  if (bench::cpu::simd_in_use() >= bench::cpu::Simd::avx512_vnni) return filter_of<VnniProducts>();
#endif
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  return filter_of<PairedByteProducts>();
#else
  return std::nullopt;
#endif
}

}  // namespace
}  // namespace bench::search::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::search::cpu {

Filter float_filter() { return BENCH_SIMD_DISPATCH(with_floats)(); }

std::optional<Filter> byte_filter() { return BENCH_SIMD_DISPATCH(with_bytes)(); }

}  // namespace bench::search::cpu
#endif
