// The two passes over the rows, with a lane for each query.
#pragma once

#include "kernels/search/cuda/tiny_set/products.cuh"
#include "kernels/search/cuda/two_passes.cuh"

namespace bench::search::gpu::tiny {

/// A warp's scratch space. In turn it holds its queries in f16, a word for each group and query,
/// and its neighbours.
union Table {
  unsigned halves[kWarpSize][kDim / 2];
  uint4 extras[kWarpSize];
  unsigned words[kGroups][kWarpSize];
  int neighbors[kWarpSize * kTinySetMaxK];

  /// Swizzled, so that the words of one product are in different banks too.
  __device__ unsigned& word(int group, int query) { return words[group][query ^ (group % 4 * 8)]; }

  /// After `WarpFilter::mark`, bit m is set if member m is a candidate of this lane's query.
  __device__ unsigned marks(int group) { return word(group, lane_index()); }

  __device__ int count_marks(unsigned groups) {
    int count = 0;
    for (; groups != 0; groups &= groups - 1) count += __popc(marks(__ffs(groups) - 1));
    return count;
  }
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/// Each lane passes its own query's figures and gets its own query's results.
class WarpFilter {
 public:
  /// The queries are in the table.
  __device__ WarpFilter(const Octet* octets, Table& table) : products_(octets), table_(table) {
    __syncwarp();
    const int pair = lane_index() % 4;
#pragma unroll
    for (int half = 0; half < kHalves; ++half) {
      const unsigned* upper = table.halves[upper_query(half)];
      const unsigned* lower = table.halves[upper_query(half) + 8];
      operands_[half].coordinates = {upper[pair], lower[pair], upper[4 + pair], lower[4 + pair]};
    }
  }

  /// What a row must score to be a candidate.
  __device__ float find_threshold(float term, int pages, int k, const ErrorBound& bound) {
    const auto fold = [](unsigned least, int, float a, float b) { return fold_gaps(least, a, b); };
    add_to_scores(term);
    reduce_groups(0, kTablePages, fold, [](unsigned) { return kNoGap; });
#pragma unroll 1
    for (int first = kTablePages; first < pages; first += kTablePages) {
      reduce_groups(first, min(pages - first, kTablePages), fold,
                    [](unsigned word) { return word; });
    }
    unsigned gaps[kGroups];
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      gaps[group] = tagged_gap(table_.word(group, lane_index()), group);
    }
    return threshold_from(nth_least_gap(gaps, k), term, bound);
  }

  /// Finds the rows whose score reaches `threshold`, in a table's worth of the pages from `first`.
  /// Returns a bit for each of their groups with any.
  __device__ unsigned mark(float threshold, int first, int pages) {
    const int count = min(pages - first, kTablePages);
    add_to_scores(threshold);
    reduce_groups(
        first, count, [](auto... all) { return fold_marks(all...); }, [](unsigned) { return 0U; });
    const unsigned groups = nonzero_words([&](int group) { return table_.marks(group); });
    return groups & (~0U >> (kGroups - count * kGroupsPerPage));
  }

 private:
  /// A product takes 16 queries.
  static constexpr int kHalves = kWarpSize / 16;

  /// This lane passes and receives for this query, and for the one 8 further on.
  __device__ static int upper_query(int half) { return 16 * half + lane_index() / 4; }

  __device__ void add_to_scores(float addend) {
    __syncwarp();
    table_.extras[lane_index()] = query_extras(Pieces(addend));
    __syncwarp();
    const auto* pairs = reinterpret_cast<const unsigned*>(table_.extras) + lane_index();
#pragma unroll
    for (int half = 0; half < kHalves; ++half) {
      operands_[half].extras = {pairs[64 * half], pairs[64 * half + 32]};
    }
    __syncwarp();
  }

  /// Folds the scores of each group and query into a word of the table, from `start(that word)`.
  template <class Fold, class Start>
  __device__ void reduce_groups(int first_page, int pages, Fold fold, Start start) {
    Scores scores = {};
#pragma unroll 2
    for (int page = 0; page < pages; ++page) {
#pragma unroll
      for (int half = 0; half < kHalves; ++half) {
        products_.multiply(scores, operands_[half], first_page + page);
        const int group = page * kGroupsPerPage + lane_index() % 4;
        unsigned upper = start(table_.word(group, upper_query(half)));
        unsigned lower = start(table_.word(group, upper_query(half) + 8));
#pragma unroll
        for (int octet = 0; octet < kOctetsPerPage; ++octet) {
          upper = fold(upper, octet, scores[octet].x, scores[octet].y);
          lower = fold(lower, octet, scores[octet].z, scores[octet].w);
        }
        table_.word(group, upper_query(half)) = upper;
        table_.word(group, upper_query(half) + 8) = lower;
      }
    }
    __syncwarp();
  }

  Products products_;
  Table& table_;
  QueryOperand operands_[kHalves];
};

#endif

}  // namespace bench::search::gpu::tiny
