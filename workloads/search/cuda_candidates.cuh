// The rows that the filter could not rule out, for each query of a batch.
#pragma once

#include "workloads/search/cuda_common.cuh"
#include "workloads/search/filter_plan.hpp"

namespace bench::search {

struct alignas(8) Candidate {
  float score;
  int row;
};

/// Which rows the queries of a batch may be given.
struct PairRule {
  Pairs pairs;
  /// The row that the batch's first query is. Means nothing for Pairs::all.
  int first_query;

  __device__ bool allows(int row, int query) const {
    if (pairs == Pairs::all) return true;
    const unsigned ruled_out = pairs == Pairs::earlier ? std::numeric_limits<int>::max() : 0;
    return static_cast<unsigned>(row - first_query - query) > ruled_out;
  }
};

struct CandidateLists {
  Candidate* candidates;
  /// Above `capacity` for a query that is left to the exact search.
  int* counts;
  /// What a row must score to be listed. Infinite once a query wants no more.
  float* thresholds;
  /// Of the queries.
  const float* half_norms;
  int capacity;
  int k;
  ErrorBound bound;

  __device__ Candidate* of(int query) const { return candidates + std::int64_t{query} * capacity; }

  /// For a row that has reached the query's threshold.
  __device__ void offer(int query, Candidate candidate) const {
    if (k == 1) {
      const float implied = bound.threshold(half_norms[query], candidate.score);
      if (candidate.score < raise(thresholds + query, implied)) return;
    }
    const int place = atomicAdd(counts + query, 1);
    if (place < capacity) {
      of(query)[place] = candidate;
    } else {
      raise(thresholds + query, kInfinity);
    }
  }

 private:
  /// An atomic maximum that returns the old value. As integers, negative floats run backwards.
  __device__ static float raise(float* value, float least) {
    const int bits = __float_as_int(least);
    return bits >= 0 ? __int_as_float(atomicMax(reinterpret_cast<int*>(value), bits))
                     : __uint_as_float(atomicMin(reinterpret_cast<unsigned*>(value), bits));
  }
};

}  // namespace bench::search
