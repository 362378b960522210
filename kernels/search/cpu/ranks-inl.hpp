// With few rows and a small k, keeping queues would cost more than the products. But where the k+1
// best scores of a query lie further apart than their bounds, they prove its answer as they are.
// Scores carry their place in their low bits, so that finding them takes only minima and maxima.
#if defined(BENCH_SEARCH_CPU_RANKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BENCH_SEARCH_CPU_RANKS_INL
#undef BENCH_SEARCH_CPU_RANKS_INL
#else
#define BENCH_SEARCH_CPU_RANKS_INL
#endif

#include <algorithm>
#include <limits>

#include "kernels/search/cpu/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bench::search::cpu::HWY_NAMESPACE {

inline constexpr std::int32_t kTagBits = kMaxChunkRows - 1;
/// How far a tag can move a score, relative to it, and some room for rounding.
inline constexpr float kTagError = (kMaxChunkRows + 8) * 0x1p-23F;
inline constexpr float kLargest = std::numeric_limits<float>::max();

HWY_INLINE Floats tagged(Floats scores, Ints tags) {
  const Floats finite = hn::Min(scores, hn::Set(kFloats, kLargest));  // A tag makes infinity a NaN.
  return hn::BitCast(kFloats,
                     hn::AndNot(hn::Set(kInts, kTagBits), hn::BitCast(kInts, finite)) | tags);
}

HWY_INLINE Ints tags_of(Floats keys) { return hn::BitCast(kInts, keys) & hn::Set(kInts, kTagBits); }

/// The least keys of each lane, in order.
template <int kPlaces>
struct Podium {
  HWY_INLINE Podium() { std::fill_n(keys, kPlaces, hn::Set(kFloats, kLargest)); }

  HWY_INLINE void add(Floats key) {
    HWY_UNROLL(16) for (int place = 0; place < kPlaces; ++place) {
      const Floats held = keys[place];
      keys[place] = hn::Min(held, key);
      key = hn::Max(held, key);
    }
  }

  Floats keys[kPlaces];
};

/// Writes the k best rows of each lane, and returns the lanes where they are proven. `slack` bounds
/// that of any pair. More than k strips must be there, and none dropped.
template <int kPlaces = kMaxRanks + 1>
hn::Mask<hn::ScalableTag<float>> rank(const KeptStrips& kept, int k, Floats slack, int lane,
                                      Ranks& ranks) {
  if constexpr (kPlaces > 2) {  // The shortest podium that will do, which fits in registers.
    if (k < kPlaces - 2) return rank<kPlaces - 2>(kept, k, slack, lane, ranks);
  }
  Podium<kPlaces> podium;
  for (int strip = 0; strip < kept.count; ++strip) {
    podium.add(tagged(hn::Load(kFloats, kept.strips[strip].least), hn::Set(kInts, strip)));
  }
  const Podium<kPlaces> strips = podium;

  // The k best rows are in the k best strips.
  podium = {};
  const auto* const floats = reinterpret_cast<const float*>(kept.strips);
  for (int place = 0; place < k; ++place) {
    const Ints strip = tags_of(strips.keys[place]);
    const Ints first = strip * hn::Set(kInts, sizeof(Strip) / sizeof(float)) + hn::Iota(kInts, 0);
    const Ints first_row = strip * hn::Set(kInts, kStripRows);
    for (int row = 0; row < kStripRows; ++row) {
      const Floats scores = hn::GatherIndex(kFloats, floats + (1 + row) * kWidth, first);
      podium.add(tagged(scores, first_row + hn::Set(kInts, row)));
    }
  }
  const Podium<kPlaces> rows = podium;

  auto proven = hn::FirstN(kFloats, kWidth);
  for (int place = 0; place < k; ++place) {
    const Floats key = rows.keys[place];
    const Floats next = hn::Min(rows.keys[place + 1], strips.keys[k]);
    const Floats doubt = (hn::Abs(key) + hn::Abs(next)) * hn::Set(kFloats, kTagError) + slack;
    proven = hn::And(proven, doubt < next - key);
    hn::Store(tags_of(key), kInts, ranks.rows[place] + lane);
  }
  return proven;
}

}  // namespace bench::search::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
