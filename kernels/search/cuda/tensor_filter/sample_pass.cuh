// The first pass, over a sample of the rows, finds each query a threshold without a queue or a
// branch. Rows fall into groups, and a thread keeps the best score of its group for each of its
// columns. The k-th best of a query's groups is a score that k different rows reach.
#pragma once

#include "kernels/search/cuda/tensor_filter/candidates.cuh"
#include "kernels/search/cuda/tensor_filter/tile.cuh"
#include "kernels/search/cuda/tensor_filter/warp_keys.cuh"

namespace bench::search::gpu {

class SamplePass {
 public:
  struct Job {
    /// [query, group], as keys. Zero at first.
    unsigned* maxima;
    int groups;
    Sample sample;
    PairRule rule;
  };

  __device__ SamplePass(const Operands& operands, const Job& job) : operands_(operands), job_(job) {
    clear();
  }

  __device__ void open(const TileWalk& walk) {
    upper_term_ = __ldg(operands_.rows.terms + upper_row(walk));
    lower_term_ = __ldg(operands_.rows.terms + upper_row(walk) + kLowerRow);
  }

  __device__ void meanwhile() {}

  __device__ void take(const TileWalk& walk, const Dots& dots) {
    if (job_.rule.pairs == Pairs::all) {
      keep_best(dots, [](bool, int) { return true; });
    } else {
      const int upper = job_.sample.row(upper_row(walk));
      const int lower = job_.sample.row(upper_row(walk) + kLowerRow);
      keep_best(dots, [&](bool is_lower, int column) {
        return job_.rule.allows(is_lower ? lower : upper, first_column(walk) + column);
      });
    }
    if (walk.ends_run()) publish(walk);
  }

  __device__ void finish() {}

 private:
  __device__ void clear() {
#pragma unroll
    for (float2& best : best_) best = {-kInfinity, -kInfinity};
  }

  template <class Allowed>
  __device__ void keep_best(const Dots& dots, Allowed allowed) {
#pragma unroll
    for (int pair = 0; pair < kColumnPairs; ++pair) {
      float2& best = best_[pair];
      if (allowed(false, 8 * pair)) best.x = fmaxf(best.x, dots[pair].x - upper_term_);
      if (allowed(false, 8 * pair + 1)) best.y = fmaxf(best.y, dots[pair].y - upper_term_);
      if (allowed(true, 8 * pair)) best.x = fmaxf(best.x, dots[pair].z - lower_term_);
      if (allowed(true, 8 * pair + 1)) best.y = fmaxf(best.y, dots[pair].w - lower_term_);
    }
  }

  __device__ void publish(const TileWalk& walk) {
    const int turn = walk.row() / operands_.sweep.run * kBlocksPerTile + half_of_tile();
    const int group = turn % (job_.groups / kGroupsPerBlock) * kGroupsPerBlock + threadIdx.x / 4;
    unsigned* maximum = job_.maxima + std::int64_t{first_column(walk)} * job_.groups + group;
#pragma unroll
    for (const float2& best : best_) {
      atomicMax(maximum, key_of(best.x));
      atomicMax(maximum + job_.groups, key_of(best.y));
      maximum += 8 * job_.groups;
    }
    clear();
  }

  const Operands& operands_;
  const Job& job_;
  float upper_term_;
  float lower_term_;
  float2 best_[kColumnPairs];
};

/// Turns the maxima of one query into its threshold, and empties its list. By a whole warp.
__device__ inline void open_list(const SamplePass::Job& job, const CandidateLists& lists,
                                 int query) {
  const unsigned* maxima = job.maxima + std::int64_t{query} * job.groups;
  const WarpKeys keys(job.groups, [&](int group) { return maxima[group]; });
  const float term = lists.terms[query];
  const unsigned kth = keys.kth_largest(lists.k);

  // Finite, so that padding still fails it.
  float threshold = std::numeric_limits<float>::lowest();
  bool hopeless = false;
  if (term == kInfinity) {
    threshold = kInfinity;
  } else if (kth > key_of(-kInfinity)) {
    threshold = lists.bound.threshold(term, value_of<float>(kth));
    // Giving up now saves collecting a list that would overflow. If every group is near, each
    // likely has several rows that are. With k = 1 the threshold rises, so the sample says less.
    const int near = keys.count_reaching(key_of(threshold));
    const int sampled = near == job.groups ? 4 * near : lists.k > 1 ? near : 0;
    hopeless = threshold == ErrorBound::kUndecided || sampled * job.sample.stride > lists.longest();
  }
  lists.open(query, threshold, hopeless);
}

}  // namespace bench::search::gpu
