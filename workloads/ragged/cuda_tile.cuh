// What one block does with its tile of spans. It selects and scans with a thread per span, but
// copies with a thread per element, so that its stores are coalesced and its threads equally busy
// whatever the lengths.
#pragma once

#include "kernels/math.hpp"
#include "workloads/ragged/cuda_scan.cuh"
#include "workloads/ragged/spans.hpp"

namespace bench::ragged {

inline constexpr int kTileThreads = 256;
inline constexpr int kTileWarps = kTileThreads / kWarpSize;
template <class Index>
inline constexpr int kSpansPerThread = 32 / sizeof(Index);
template <class Index>
inline constexpr int kTileSpans = kTileThreads * kSpansPerThread<Index>;
/// The loads that a thread has in flight while it copies.
inline constexpr int kBatch = 8;

/// In shared memory: the tile's spans without the empty ones. Element e of the tile, if it is in
/// span s, comes from position origins[s] + e * step.
template <class Index>
struct SpanTable {
  /// Ascending, and followed by a warp's worth that no element reaches.
  Position<Index> begins[kTileSpans<Index> + kWarpSize];
  Position<Index> origins[kTileSpans<Index>];
  Position<Index> warp_elements[kTileWarps];
  int warp_spans[kTileWarps];
};

/// A thread's part of a tile. A warp has consecutive spans, and its lanes take turns at them.
template <class Index>
class Tile {
 public:
  using Count = Position<Index>;
  static constexpr int kSpans = kSpansPerThread<Index>;

  /// Selects and scans. The whole block calls this, and then `tabulate`.
  template <class Spans>
  __device__ Tile(const Spans& spans, std::int64_t count, int tile, SpanTable<Index>& table)
      : first_(std::int64_t{tile} * kTileSpans<Index>),
        size_(min(count - first_, std::int64_t{kTileSpans<Index>})) {
    // Past the end a thread reads the last span again: a branch would keep the loads apart.
#pragma unroll
    for (int i = 0; i < kSpans; ++i) mine_[i] = spans.span(first_ + min(place(i), size_ - 1));

    Count elements = 0;
    int kept = 0;
#pragma unroll
    for (int i = 0; i < kSpans; ++i) {
      if (place(i) >= size_) mine_[i].length = 0;
      const Count through = elements + warp_inclusive_sum(mine_[i].length);
      begins_[i] = through - mine_[i].length;
      elements = of_last_lane(through);
      kept += __popc(__ballot_sync(kAllLanes, mine_[i].length != 0));
    }
    add_earlier_warps(elements, kept, table);
  }

  __device__ Count elements() const { return elements_; }
  __device__ int table_size() const { return table_size_; }

  __device__ void tabulate(Count step, SpanTable<Index>& table) const {
    const unsigned earlier_lanes = (1U << lane_index()) - 1;
    int next = warp_entry_;
#pragma unroll
    for (int i = 0; i < kSpans; ++i) {
      const unsigned kept = __ballot_sync(kAllLanes, mine_[i].length != 0);
      const int entry = next + __popc(kept & earlier_lanes);
      if (mine_[i].length != 0) {
        table.begins[entry] = begins_[i];
        table.origins[entry] = mine_[i].first - begins_[i] * step;
      }
      next += __popc(kept);
    }
    if (threadIdx.x < kWarpSize) table.begins[table_size_ + threadIdx.x] = ~Count{0};
    __syncthreads();
  }

  __device__ void write_offsets(Index* offsets, Count base) const {
    Index* const mine = offsets + first_ + place(0);
#pragma unroll
    for (int i = 0; i < kSpans; ++i) {
      if (place(i) < size_) mine[i * kWarpSize] = base + begins_[i];
    }
  }

 private:
  static __device__ int place(int i) {
    return (warp_index() * kSpans + i) * kWarpSize + lane_index();
  }

  __device__ void add_earlier_warps(Count elements, int kept, SpanTable<Index>& table) {
    const int warp = warp_index();
    if (lane_index() == 0) {
      table.warp_elements[warp] = elements;
      table.warp_spans[warp] = kept;
    }
    __syncthreads();
    Count warp_begin = 0;
#pragma unroll
    for (int other = 0; other < kTileWarps; ++other) {
      if (other == warp) {
        warp_begin = elements_;
        warp_entry_ = table_size_;
      }
      elements_ += table.warp_elements[other];
      table_size_ += table.warp_spans[other];
    }
#pragma unroll
    for (int i = 0; i < kSpans; ++i) begins_[i] += warp_begin;
  }

  std::int64_t first_;
  int size_;
  Span<Index> mine_[kSpans];
  Count begins_[kSpans];
  Count elements_ = 0;
  int table_size_ = 0;
  int warp_entry_ = 0;
};

/// Copies the tile's elements in [begin, end), a consecutive share for each warp. A warp searches
/// the table once. From then on at most 32 spans can begin among its next 32 elements, so each lane
/// marks where one begins, and counting the marks up to its own element gives a lane its span.
template <class Index, class Spans>
class WarpCopy {
 public:
  using Count = Position<Index>;
  using Element = typename Spans::Element;

  /// Starts the first loads, which need not know where the elements will go.
  __device__ WarpCopy(const Spans& spans, const SpanTable<Index>& table, int table_size,
                      Count begin, Count end)
      : spans_(spans), table_(table) {
    const Count share = round_up(ceil_div(end - begin, kTileWarps), kWarpSize);
    next_ = min(end, begin + warp_index() * share);
    end_ = min(end, next_ + share);
    for (int high = table_size; begun_ < high;) {
      const int middle = (begun_ + high) / 2;
      if (table.begins[middle] < next_) {
        begun_ = middle + 1;
      } else {
        high = middle;
      }
    }
    load_batch();
  }

  /// `target` is where the tile's first element goes.
  __device__ void finish(Element* target) {
    while (true) {
      Element* const mine = target + next_ + lane_index();
#pragma unroll
      for (int i = 0; i < kBatch; ++i) {
        if (element(i) < end_) mine[i * kWarpSize] = batch_[i];
      }
      next_ += kBatch * kWarpSize;
      if (next_ >= end_) return;
      load_batch();
    }
  }

 private:
  __device__ Count element(int i) const { return next_ + i * kWarpSize + lane_index(); }

  __device__ void load_batch() {
    const unsigned through_me = kAllLanes >> (kWarpSize - 1 - lane_index());
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      const Count ahead = table_.begins[begun_ + lane_index()] - (next_ + i * kWarpSize);
      const unsigned marks = warp_or(ahead < kWarpSize ? 1U << ahead : 0);
      const int span = begun_ + __popc(marks & through_me) - 1;
      begun_ += __popc(marks);
      if (element(i) < end_) batch_[i] = spans_.at(table_.origins[span] + element(i) * spans_.step);
    }
  }

  const Spans& spans_;
  const SpanTable<Index>& table_;
  Count next_;
  Count end_;
  /// The spans that begin before the next element to load.
  int begun_ = 0;
  Element batch_[kBatch];
};

}  // namespace bench::ragged
