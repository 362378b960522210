#include "kernels/search/cpu/filter.hpp"

#include <algorithm>
#include <bit>

#include "kernels/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/search/cpu/filter.cpp"
#include <hwy/foreach_target.h>

#include "kernels/search/cpu/amx-inl.hpp"
#include "kernels/search/cpu/ranks-inl.hpp"
#include "kernels/search/cpu/short_sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bench::search::cpu::HWY_NAMESPACE {
namespace {

/// Limits that k of the kept rows are known to beat, found without a branch on the data. This is
/// what spares a query that has just started from offering its queue every row.
HWY_INLINE Floats limits_within(const FilterJob& job, const KeptStrips& kept, int lane) {
  int count = kept.count;
  while (count > 0 && kept.first_rows[count - 1] + kStripRows > job.findable_rows) --count;
  const Floats none = hn::Set(kFloats, kInfinity);
  if (count < 2 * job.k) return none;

  // Sorting only the best of each of a few sets costs less, and loosens the limits little.
  const int k = job.k;
  const int sets = std::min(count, 6 * k);
  Floats best[kMaxStrips / 2];
  std::fill_n(best, k, none);
  for (int set = 0; set < sets; ++set) {
    Floats bound = none;
    for (int i = set; i < count; i += sets) {
      const float slack = job.chunk.terms[kept.first_rows[i]].slack;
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

template <class Mask>
HWY_INLINE std::uint16_t bits_of(Mask mask) {
  std::uint8_t bits[8] = {};
  hn::StoreMaskBits(kFloats, mask, bits);
  return bits[0] | bits[1] << 8;
}

/// Narrows from strips to rows to lanes. The first two steps append without branching.
HWY_INLINE Candidate* list_candidates(const FilterJob& job, const KeptStrips& kept, Floats limits,
                                      int first_lane, Candidate* candidates) {
  int strips[kMaxStrips];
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
    HWY_UNROLL(8) for (int row = 0; row < kStripRows; ++row) {
      const Floats either =
          job.row_limits == nullptr
              ? limits
              : hn::Max(limits, hn::Set(kFloats, job.row_limits[kept.first_rows[strip] + row]));
      const auto under = bits_of(hn::Load(kFloats, kept.strips[strip].scores[row]) < either);
      places[hit_count] = strip * kStripRows + row;
      lanes[hit_count] = under;
      hit_count += under != 0;
    }
  }

  for (int i = 0; i < hit_count; ++i) {
    const int strip = places[i] / kStripRows;
    const int row = places[i] % kStripRows;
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

float largest_slack(const Chunk& chunk) {
  float slack = 0;
  for (int row = 0; row < chunk.rows; row += kGroupSize) {
    slack = std::max(slack, chunk.terms[row].slack);
  }
  return slack;
}

template <class Products>
int run(const FilterJob& shared_job, FilterScratch& scratch) {
  constexpr int kVectors = Products::kVectors;
  static_assert(kVectors * kMaxStrips * sizeof(Strip) <= sizeof(scratch.scores));
  const FilterJob job = shared_job;  // Vector stores may alias anything but a local.

  KeptStrips kept[kVectors];
  for (int v = 0; v < kVectors; ++v) {
    kept[v].strips = reinterpret_cast<Strip*>(scratch.scores) + v * kMaxStrips;
    kept[v].count = 0;
  }
  score_chunk(Products(), job, kept);

  // The scores of bytes are too coarse to prove an order.
  const bool may_rank = Products::kRows.range == 0 && job.is_only_chunk && job.k <= kMaxRanks &&
                        job.k < job.chunk.rows / kStripRows;
  const Floats row_slack = hn::Set(kFloats, may_rank ? largest_slack(job.chunk) : 0);
  scratch.ranks.proven = 0;
  Candidate* end = scratch.candidates;
  for (int v = 0; v < kVectors; ++v) {
    const int lane = v * kWidth;
    Floats limits = hn::LoadU(kFloats, job.query_limits + lane);
    if (may_rank && kept[v].count == job.chunk.rows / kStripRows) {
      const Floats slack = row_slack + hn::Load(kFloats, job.panel.slack + lane);
      const auto proven = rank(kept[v], job.k, slack, lane, scratch.ranks);
      scratch.ranks.proven |= std::uint64_t{bits_of(proven)} << lane;
      if (hn::AllTrue(kFloats, proven)) continue;
      limits = hn::IfThenElse(proven, hn::Set(kFloats, -kInfinity), limits);
    }
    limits = hn::Min(limits, limits_within(job, kept[v], lane));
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
  const bench::cpu::Simd simd = bench::cpu::simd_in_use();
  if (simd == bench::cpu::Simd::amx) return filter_of<AmxProducts>();
  if (simd == bench::cpu::Simd::avx512_vnni) return filter_of<VnniProducts>();
#endif
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  return filter_of<ShortSumProducts>();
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
