// The two passes over the rows, by a warp for 32 queries. A quad of lanes holds four queries
// between them, and each lane owns one of the four.
#pragma once

#include "kernels/search/cuda/small_set/strips.cuh"
#include "kernels/search/cuda/two_passes.cuh"

namespace bench::search::gpu::small {

/// The words that a table holds for each query. A quad fills four of them from a page.
inline constexpr int kWords = kGapGroups;
static_assert(kWords == kTablePages * kQuad);

/// Where the lanes of a quad hand their words to the owners of the queries.
class Table {
 public:
  /// This lane's word for each of its quad's queries.
  __device__ void store(int slot, const unsigned (&words)[kQuad]) {
    const int word = slot * kQuad + quad_member();
    *reinterpret_cast<uint4*>(&at(word, quad_index() * kQuad)) = {words[0], words[1], words[2],
                                                                  words[3]};
  }

  /// Of this lane's own query.
  __device__ unsigned operator[](int word) { return at(word, lane_index()); }

 private:
  /// Swizzled, so that a quad's stores go to different banks.
  __device__ unsigned& at(int word, int lane) { return words_[word][lane ^ (word % kQuad * 8)]; }

  alignas(16) unsigned words_[kWords][kWarpSize];
};

/// The warp's query that a quad holds as its i-th. For each i, the quads read adjacent queries.
__device__ inline int held_query(int i) { return 8 * i + quad_index(); }

template <int kSteps>
class WarpFilter {
 public:
  /// Takes the queries from `first`, and the last again where fewer than 32 are left.
  template <class T>
  __device__ WarpFilter(const Pages& pages, Table& table, const Frame<T>& frame,
                        const Points<T>& queries, int count)
      : pages_(pages), table_(table) {
    // Where kSteps is small, no other number of steps comes here.
    if constexpr (kSteps <= 2) pages_.steps = kSteps;
    if (queries.aligned()) {
      round_queries<true>(frame, queries, count);
    } else {
      round_queries<false>(frame, queries, count);
    }
  }

  /// What a row must score to be a candidate of this lane's query.
  __device__ float find_threshold(const Sampling& sampling, const ErrorBound& bound) {
    start_sums_at(term_);
    unsigned worst = 0;
    for (int part = 0; part < sampling.parts; ++part) {
      find_least_gaps(part, sampling);
      unsigned gaps[kWords];
#pragma unroll
      for (int word = 0; word < kWords; ++word) gaps[word] = table_[word];
      worst = max(worst, nth_least_gap(gaps, sampling.share));
    }
    return threshold_from(worst, term_, bound);
  }

  /// Comes before `mark`.
  __device__ void aim(float threshold) { start_sums_at(threshold); }

  /// Marks the candidates among a table's worth of pages from `first`: word w is for group
  /// 4 * first + w, and has a bit for each member. Returns a bit for each word with any.
  __device__ unsigned mark(int first) {
    const int pages = min(pages_.count - first, kTablePages);
    __syncwarp();
#pragma unroll 1
    for (int page = 0; page < pages; ++page) {
      unsigned marks[kQuad] = {};
#pragma unroll(kSteps <= 2 ? kPageStrips : 1)
      for (int strip = 0; strip < kPageStrips; ++strip) {
        fold_strip((first + page) * kPageStrips + strip,
                   [&](int query, int tile, float a, float b) {
                     marks[query] = fold_marks(marks[query], member_at(strip, tile), a, b);
                   });
      }
      table_.store(page, marks);
    }
    __syncwarp();
    const unsigned words = nonzero_words([&](int word) { return table_[word]; });
    return words & (~0U >> (kWords - pages * kQuad));
  }

 private:
  /// A product takes 16 queries.
  static constexpr int kHalves = 2;

  template <bool kAligned, class T>
  __device__ void round_queries(const Frame<T>& frame, const Points<T>& queries, int count) {
    const Placement<T> place = frame.placement(Side::queries);
    float squares = 0;
    bool is_zero = false;
#pragma unroll(kSteps <= 2 && kAligned ? kQuad : 1)
    for (int i = 0; i < kQuad; ++i) {
      const T* query = queries.values + min(held_query(i), count - 1) * queries.dim;
      const auto rounded = round_point<kSteps, kAligned>(queries, query, pages_.steps, place);
      if (i == quad_member()) {
        squares = rounded.squares;
        is_zero = rounded.is_zero;
      }
      // Placed by comparison, as a variable index would move the registers to local memory.
#pragma unroll
      for (int half = 0; half < kHalves; ++half) {
        if (i == 2 * half) tails_[half].x = rounded.tail | weights_of_pieces();
        if (i == 2 * half + 1) tails_[half].y = rounded.tail | weights_of_pieces();
#pragma unroll
        for (int step = 0; step < kSteps; ++step) {
          uint4& held = steps_[step][half];
          const uint2 own = rounded.steps[step];
          if (i == 2 * half) held = {own.x, held.y, own.y, held.w};
          if (i == 2 * half + 1) held = {held.x, own.x, held.z, own.y};
        }
      }
    }
    term_ = frame.term_of(Side::queries, squares, is_zero);
  }

  __device__ void start_sums_at(float own) {
#pragma unroll
    for (int half = 0; half < kHalves; ++half) {
      // Four shuffles for two values: the compiler would keep those once, and copy them for every
      // product.
      const auto of_held = [&](int i) { return __shfl_sync(kAllLanes, own, i, kQuad); };
      starts_[half] = {of_held(2 * half), of_held(2 * half + kQuad), of_held(2 * half + 1),
                       of_held(2 * half + 1 + kQuad)};
    }
  }

  /// Calls `fold(query, tile, a, b)` with this lane's two sums of each of the strip's tiles and
  /// each query of its quad.
  template <class Fold>
  __device__ void fold_strip(int strip, Fold fold) const {
    const uint4* const words = pages_.words + lane_index() + strip * pages_.words_per_strip();
    const uint4 tail_word = __ldg(words);
    const unsigned tails[kTiles] = {tail_word.x, tail_word.y, tail_word.z, tail_word.w};
    float4 sums[kHalves][kTiles];
#pragma unroll
    for (int i = 0; i < kHalves * kTiles; ++i) {
      const int half = i / kTiles;
      sums[half][i % kTiles] = multiply_add(tails_[half], tails[i % kTiles], starts_[half]);
    }
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      // The kernel for half as many steps takes all that have no more than that.
      if (step > kSteps / 2 && step >= pages_.steps) break;
      const uint4 first = __ldg(words + (1 + 2 * step) * kWarpSize);
      const uint4 last = __ldg(words + (2 + 2 * step) * kWarpSize);
      const uint2 tiles[kTiles] = {
          {first.x, first.y}, {first.z, first.w}, {last.x, last.y}, {last.z, last.w}};
#pragma unroll
      for (int i = 0; i < kHalves * kTiles; ++i) {
        float4& sum = sums[i / kTiles][i % kTiles];
        sum = multiply_add(steps_[step][i / kTiles], tiles[i % kTiles], sum);
      }
    }
#pragma unroll
    for (int i = 0; i < kHalves * kTiles; ++i) {
      const float4& sum = sums[i / kTiles][i % kTiles];
      fold(i / kTiles * 2, i % kTiles, sum.x, sum.y);
      fold(i / kTiles * 2 + 1, i % kTiles, sum.z, sum.w);
    }
  }

  /// A lane's word stands for its rows in a run of strips.
  __device__ void find_least_gaps(int part, const Sampling& sampling) {
    __syncwarp();
#pragma unroll 1
    for (int slot = 0; slot < kTablePages; ++slot) {
      unsigned least[kQuad] = {kNoGap, kNoGap, kNoGap, kNoGap};
      const auto fold = [&](int query, int, float a, float b) {
        least[query] = fold_gaps(least[query], a, b);
      };
      const int run = part * kTablePages + slot;
      int strip = sampling.first_strip(run);
      const int end = sampling.first_strip(run + 1);
      if constexpr (kSteps <= 2) {
#pragma unroll 1
        for (; strip + kPageStrips <= end; strip += kPageStrips) {
#pragma unroll
          for (int i = 0; i < kPageStrips; ++i) fold_strip(strip + i, fold);
        }
      }
#pragma unroll 1
      for (; strip < end; ++strip) fold_strip(strip, fold);
#pragma unroll
      for (unsigned& gap : least) gap = tagged_gap(gap, slot * kQuad + quad_member());
      table_.store(slot, least);
    }
    __syncwarp();
  }

  Pages pages_;
  Table& table_;
  uint2 tails_[kHalves] = {};
  uint4 steps_[std::max(kSteps, 1)][kHalves] = {};
  float4 starts_[kHalves];
  /// Of this lane's own query.
  float term_ = 0;
};

}  // namespace bench::search::gpu::small
