// What a thread does with one chunk of rows. Outputs are put together in a small buffer that stays
// in the L1 cache, and leave it as whole cache lines, so they can be streamed however short the
// lists are. Included once for each instruction set.
#if defined(BENCH_RAGGED_CPU_CHUNK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BENCH_RAGGED_CPU_CHUNK_INL
#undef BENCH_RAGGED_CPU_CHUNK_INL
#else
#define BENCH_RAGGED_CPU_CHUNK_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>

#include "workloads/ragged/cpu_pack.hpp"

HWY_BEFORE_NAMESPACE();
namespace bench::ragged::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
inline constexpr std::int64_t kPerLine = 64 / sizeof(T);
template <class T>
inline constexpr std::int64_t kStaged = 512 / sizeof(T);

/// How far `address` is into its cache line, in elements.
template <class T>
std::int64_t into_line(const T* address) {
  return reinterpret_cast<std::uintptr_t>(address) / sizeof(T) % kPerLine<T>;
}

template <class T>
HWY_INLINE void copy_line(const T* source, T* target) {
  const hn::CappedTag<T, kPerLine<T>> tag;
  for (std::int64_t i = 0; i < kPerLine<T>; i += hn::Lanes(tag)) {
    hn::StoreU(hn::LoadU(tag, source + i), tag, target + i);
  }
}

template <class T>
HWY_NOINLINE void put(const T* source, std::int64_t count, T* target, bool streams) {
  const hn::CappedTag<T, kPerLine<T>> tag;
  const std::int64_t head = std::min(count, (kPerLine<T> - into_line(target)) % kPerLine<T>);
  const std::int64_t tail = count - (count - head) % kPerLine<T>;
  std::copy_n(source, head, target);
  for (std::int64_t i = head; i < tail; i += hn::Lanes(tag)) {
    if (streams) {
      hn::Stream(hn::LoadU(tag, source + i), tag, target + i);
    } else {
      hn::Store(hn::LoadU(tag, source + i), tag, target + i);
    }
  }
  std::copy(source + tail, source + count, target + tail);
}

/// Stages the first `wanted` elements of a span, and up to a line of junk after them: with that
/// freedom, the lengths of short spans cause no branch.
template <class Index, class Word, class Lists>
HWY_INLINE void stage_span(const ValueSpans<Index, Word, Lists>& spans, Position<Index> first,
                           std::int64_t wanted, Word* stage) {
  const std::int64_t last_whole_line = spans.value_count - kPerLine<Word>;
  if (HWY_LIKELY(wanted <= kPerLine<Word> && std::int64_t(first) <= last_whole_line)) {
    cpu::prefetch_ahead(spans.values + first);
    copy_line(spans.values + first, stage);
    return;
  }
  std::int64_t done = 0;
  for (; done < wanted && std::int64_t(first) + done <= last_whole_line; done += kPerLine<Word>) {
    cpu::prefetch_ahead(spans.values + first + done);
    copy_line(spans.values + first + done, stage + done);
  }
  for (; done < wanted; ++done) stage[done] = spans.values[first + done];
}

template <class Index>
HWY_INLINE void stage_span(const KeptListSpans<Index>& spans, Position<Index> first,
                           std::int64_t wanted, Index* stage) {
  const hn::CappedTag<Position<Index>, kPerLine<Index>> tag;
  const auto steps = hn::Set(tag, spans.step * hn::Lanes(tag));
  Position<Index> ramp[kPerLine<Index>];
  for (Position<Index> i = 0; i < kPerLine<Index>; ++i) ramp[i] = i * spans.step;
  auto positions = hn::Add(hn::Set(tag, first), hn::LoadU(tag, ramp));
  std::int64_t done = 0;
  do {
    hn::StoreU(positions, tag, reinterpret_cast<Position<Index>*>(stage + done));
    positions = hn::Add(positions, steps);
    done += hn::Lanes(tag);
  } while (done < wanted);
}

/// Writes the chunk's elements in [begin, end) to `packed`, where its first element goes.
template <class Spans, class Index = typename Spans::Offset>
void copy_elements(const Spans spans, const Chunk<Index>& chunk, std::int64_t begin,
                   std::int64_t end, typename Spans::Element* packed, bool streams) {
  using Element = typename Spans::Element;
  HWY_ALIGN Element stage[kStaged<Element> + kPerLine<Element>];
  const Index* const bounds = chunk.bounds;
  std::int64_t i = std::upper_bound(bounds, bounds + chunk.size, begin) - bounds - 1;
  while (begin < end) {
    const std::int64_t stop = std::min(end, begin + kStaged<Element> - into_line(packed + begin));
    Position<Index> first = chunk.firsts[i] + (begin - bounds[i]) * spans.step;
    std::int64_t position = begin;
    for (std::int64_t next = bounds[i + 1]; next < stop; next = bounds[i + 1]) {
      stage_span(spans, first, next - position, stage + (position - begin));
      position = next;
      first = chunk.firsts[++i];
    }
    stage_span(spans, first, stop - position, stage + (position - begin));
    put(stage, stop - begin, packed + begin, streams);
    begin = stop;
  }
  hwy::FlushStream();
}

/// target[i] = source[i] for i in [begin, end), where `source` computes its elements.
template <class Source>
void generate(Source source, std::int64_t begin, std::int64_t end, typename Source::Element* target,
              bool streams) {
  using Element = typename Source::Element;
  HWY_ALIGN Element stage[kStaged<Element>];
  for (; begin < end; begin += kStaged<Element>) {
    const std::int64_t count = std::min(end - begin, kStaged<Element>);
    for (std::int64_t i = 0; i < count; ++i) stage[i] = source[begin + i];
    put(stage, count, target + begin, streams);
  }
  hwy::FlushStream();
}

template <class Spans, class Index = typename Spans::Offset>
void view_spans(Spans spans, std::int64_t begin, std::int64_t end, Index* starts, Index* stops,
                bool streams) {
  HWY_ALIGN Index staged_starts[kStaged<Index>];
  HWY_ALIGN Index staged_stops[kStaged<Index>];
  for (; begin < end; begin += kStaged<Index>) {
    const std::int64_t count = std::min(end - begin, kStaged<Index>);
    for (std::int64_t i = 0; i < count; ++i) {
      const Span<Index> span = span_at(spans, begin + i);
      staged_starts[i] = span.first;
      staged_stops[i] = span.first + span.length;
    }
    put(staged_starts, count, starts + begin, streams);
    put(staged_stops, count, stops + begin, streams);
  }
  hwy::FlushStream();
}

}  // namespace bench::ragged::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
