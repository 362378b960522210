// Packs spans in one pass. Threads take chunks of spans in order. Each selects and scans its chunk
// within its own cache, adds the total to the one that the chunk before it posted, and copies. A
// chunk with far more elements than its share becomes tasks, which idle threads help with.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "kernels/cpu/memory.hpp"
#include "kernels/cpu/streaming.hpp"
#include "kernels/math.hpp"
#include "workloads/ragged/spans.hpp"

namespace bench::ragged {

inline constexpr std::int64_t kChunkSpans = 8192;

/// For a thread that takes the spans in order.
template <class Spans>
auto span_at(const Spans& spans, std::int64_t i) {
  if constexpr (requires { spans.inner; }) cpu::prefetch_ahead(spans.inner + spans.lists[i]);
  return spans.span(i);
}

template <class Index>
struct Chunk {
  std::int64_t size;
  Position<Index> firsts[kChunkSpans];
  /// Span i holds the chunk's elements from bounds[i] up to bounds[i + 1].
  Index bounds[kChunkSpans + 1];

  template <class Spans>
  void select(Spans spans, std::int64_t first, std::int64_t count) {
    size = count;
    Index total = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      const Span<Index> span = span_at(spans, first + i);
      firsts[i] = span.first;
      bounds[i] = total;
      total += span.length;
    }
    bounds[count] = total;
  }
};

template <class Index>
struct ShiftedOffsets {
  using Element = Index;

  const Index* offsets;
  Index shift;

  Index operator[](std::int64_t i) const { return offsets[i] + shift; }
};

/// The steps that are compiled for each instruction set.
template <class Index, class Spans>
struct ChunkSteps {
  void (*write_offsets)(ShiftedOffsets<Index>, std::int64_t, std::int64_t, Index*, bool);
  void (*copy_elements)(Spans, const Chunk<Index>&, std::int64_t, std::int64_t,
                        typename Spans::Element*, bool);
};

template <class Index>
class ThreadedPacker {
 public:
  ThreadedPacker(std::int64_t most_spans, int threads, bool streams)
      : threads_(threads),
        streams_(streams),
        chunks_(threads),
        bases_(ceil_div(most_spans, kChunkSpans) + 1) {}

  template <class Spans>
  void pack(const Spans& spans, std::int64_t count, ChunkSteps<Index, Spans> steps, Index* offsets,
            typename Spans::Element* packed) {
    const std::int64_t chunks = ceil_div(count, kChunkSpans);
    for (std::int64_t i = 1; i <= chunks; ++i) bases_[i].store(kUnknown, std::memory_order_relaxed);
    std::atomic<std::int64_t> taken = 0;
#pragma omp parallel num_threads(threads_)
    for (std::int64_t number = taken++; number < chunks; number = taken++) {
      Chunk<Index>& chunk = chunks_[omp_get_thread_num()];
      const std::int64_t first = number * kChunkSpans;
      chunk.select(spans, first, std::min(kChunkSpans, count - first));
      const Index base = pass_on_total(number, chunk.bounds[chunk.size]);
      steps.write_offsets({chunk.bounds, base}, 0, chunk.size, offsets + first, streams_);
      copy(spans, chunk, steps, packed + base);
    }
    offsets[count] = bases_[chunks];
  }

 private:
  static constexpr std::int64_t kUnknown = -1;
  static constexpr std::int64_t kShortestPart = 1 << 16;

  /// Gives the chunk's own base. The wait is short: the chunk before it was taken earlier.
  std::int64_t pass_on_total(std::int64_t number, std::int64_t total) {
    while (bases_[number] == kUnknown) std::this_thread::yield();
    const std::int64_t base = bases_[number];
    bases_[number + 1].store(base + total, std::memory_order_release);
    return base;
  }

  template <class Spans>
  void copy(const Spans& spans, const Chunk<Index>& chunk, ChunkSteps<Index, Spans> steps,
            typename Spans::Element* packed) const {
    const std::int64_t total = chunk.bounds[chunk.size];
    const std::int64_t part = std::max(kShortestPart, ceil_div(total, 8 * threads_));
    if (total <= part) {
      steps.copy_elements(spans, chunk, 0, total, packed, streams_);
      return;
    }
#pragma omp taskloop grainsize(1) default(shared)
    for (std::int64_t begin = 0; begin < total; begin += part) {
      steps.copy_elements(spans, chunk, begin, std::min(total, begin + part), packed, streams_);
    }
  }

  int threads_;
  bool streams_;
  /// One for each thread.
  cpu::Buffer<Chunk<Index>> chunks_;
  /// Where each chunk's elements go. The first is always 0.
  std::vector<std::atomic<std::int64_t>> bases_;
};

}  // namespace bench::ragged
