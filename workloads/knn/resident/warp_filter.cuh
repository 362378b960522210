// At 16 coordinates the tensor cores give scores far faster than any queue could take
// them. So a warp scores its 32 queries against the whole training set twice, without
// a branch. The first time it keeps the best score in each group of rows, and the k-th best of
// those gives a threshold. The second time it keeps one bit a row: whether it reaches the
// threshold.
#pragma once

#include "workloads/knn/resident/products.cuh"

namespace bench::knn::resident {

inline constexpr int kMaxK = 16;

/// A warp's scratch space. In turn it holds its queries in f16, a word for each group and query,
/// and its neighbours.
union Table {
  unsigned halves[kWarpSize][kDim / 2];
  uint4 extras[kWarpSize];
  unsigned words[kGroups][kWarpSize];
  int neighbors[kWarpSize * kMaxK];

  /// Swizzled, so that the words of one product are in different banks too.
  __device__ unsigned& word(int group, int query) { return words[group][query ^ (group % 4 * 8)]; }

  /// After `WarpFilter::mark`, bit m is set if member m is a candidate of this lane's query.
  __device__ unsigned marks(int group) { return ~word(group, lane_index()); }

  __device__ int count_marks(unsigned groups) {
    int count = 0;
    for (; groups != 0; groups &= groups - 1) count += __popc(marks(__ffs(groups) - 1));
    return count;
  }
};

/// Each lane passes its own query's figures and gets its own query's results.
template <class Products>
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

  /// A lifted score that k rows reach, or 0 if it finds no positive one.
  __device__ float kth_score(int k) {
    reduce_groups(0, [](int best, int, float first, float second) -> unsigned {
      return __vimax3_s32(best, __float_as_int(first), __float_as_int(second));
    });
    // The group's number makes keys distinct, at the price of their last bits.
    unsigned keys[kGroups];
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      keys[group] = (table_.word(group, lane_index()) & ~kGroupBits) | group;
    }
    // Unsigned subtraction wraps, so of all key - kth, the largest is that of the next key down.
    unsigned kth = 0;
#pragma unroll 1
    for (int found = 0; found < k; ++found) {
      unsigned steps[2] = {};
#pragma unroll
      for (int group = 0; group < kGroups; ++group) {
        steps[group % 2] = __viaddmax_u32(keys[group], -kth, steps[group % 2]);
      }
      kth += max(steps[0], steps[1]);
    }
    return __uint_as_float(kth & ~kGroupBits);
  }

  /// Finds the rows whose lifted score reaches `threshold`. Returns a bit for each group with any.
  __device__ unsigned mark(float threshold) {
    // With the threshold taken off, a score's sign says whether it misses. A permutation spreads
    // two signs over the halves of a word, which makes it 0xFFFF times the two bits that are
    // wanted. A product undoes that and moves them into place, on a unit that is otherwise idle.
    reduce_groups(-threshold, [](unsigned misses, int octet, float first, float second) {
      constexpr unsigned kInverseOfFFFF = 0xFFFE'FFFF;
      unsigned signs;
      asm("prmt.b32 %0, %1, %2, 0xFFBB;"
          : "=r"(signs)
          : "r"(__float_as_uint(first)), "r"(__float_as_uint(second)));
      return misses + signs * (kInverseOfFFFF << octet);
    });
    unsigned groups = 0;
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      if (table_.marks(group) != 0) groups |= 1U << group;
    }
    return groups;
  }

 private:
  /// A product takes 16 queries.
  static constexpr int kHalves = kWarpSize / 16;
  static constexpr unsigned kGroupBits = kGroups - 1;

  /// This lane passes and receives for this query, and for the one 8 further on.
  __device__ static int upper_query(int half) { return 16 * half + lane_index() / 4; }

  __device__ void add_to_scores(float addend) {
    __syncwarp();
    table_.extras[lane_index()] = Addend(addend).as_query_extras();
    __syncwarp();
    const auto* pairs = reinterpret_cast<const unsigned*>(table_.extras) + lane_index();
#pragma unroll
    for (int half = 0; half < kHalves; ++half) {
      operands_[half].extras = {pairs[64 * half], pairs[64 * half + 32]};
    }
    __syncwarp();
  }

  /// Folds the scores of each group and query into a word of the table, starting from 0.
  template <class Fold>
  __device__ void reduce_groups(float addend, Fold fold) {
    add_to_scores(addend);
    Scores scores = {};
#pragma unroll 2
    for (int page = 0; page < kPages; ++page) {
#pragma unroll
      for (int half = 0; half < kHalves; ++half) {
        products_.multiply(scores, operands_[half], page);
        unsigned upper = 0;
        unsigned lower = 0;
#pragma unroll
        for (int octet = 0; octet < kOctetsPerPage; ++octet) {
          upper = fold(upper, octet, scores[octet].x, scores[octet].y);
          lower = fold(lower, octet, scores[octet].z, scores[octet].w);
        }
        const int group = page * kGroupsPerPage + lane_index() % 4;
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

}  // namespace bench::knn::resident
