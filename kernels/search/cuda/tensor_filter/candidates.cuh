// The rows that the filter could not rule out, for each query of a batch.
#pragma once

#include "kernels/search/cuda/error_bound.hpp"
#include "kernels/search/cuda/points.cuh"
#include "kernels/search/cuda/tensor_filter/filter_plan.hpp"

namespace bench::search::gpu {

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

/// Each list has `capacity` places of its own. A query in a crowd of rows that are almost equally
/// near goes on in pages, which all lists take from one pool as they need them.
struct CandidateLists {
  /// A count from here on means that the query is left to brute force.
  static constexpr int kGivenUp = 1 << 30;

  /// As rank_by_block reads it.
  struct List {
    static constexpr int span = 1;
    int size;
    float term;
    int capacity;
    const Candidate* own;
    const int* pages;
    const Candidate* pool;

    __device__ const Candidate& operator[](int i) const {
      if (i < capacity) return own[i];
      const unsigned beyond = i - capacity;
      return pool[std::int64_t{pages[beyond / kPageSize] - 1} * kPageSize + beyond % kPageSize];
    }
    __device__ float score(int i) const { return (*this)[i].score; }
    __device__ int row(int i, int) const { return (*this)[i].row; }
  };

  Candidate* candidates;
  int* counts;
  /// What a row must score to be listed. Infinite once a query wants no more.
  float* thresholds;
  /// Of the queries.
  const float* terms;
  int capacity;
  int k;
  ErrorBound bound;
  /// [query, pages_per_list]: numbers of pages from 1, or 0 where there is none yet.
  int* pages;
  int pages_per_list;
  Candidate* pool;
  int pool_pages;
  int* pages_taken;

  constexpr int longest() const { return capacity + pages_per_list * kPageSize; }

  __device__ List of(int query) const {
    const int count = counts[query];
    return {
        count < kGivenUp ? count : -1, terms[query], capacity, own(query), pages_of(query), pool};
  }

  /// By a whole warp.
  __device__ void open(int query, float threshold, bool gives_up) const {
    for (int i = lane_index(); i < pages_per_list; i += kWarpSize) pages_of(query)[i] = 0;
    if (lane_index() > 0) return;
    thresholds[query] = gives_up ? kInfinity : threshold;
    counts[query] = gives_up ? kGivenUp : 0;
    if (query == 0) *pages_taken = 0;
  }

  /// For a row that has reached the query's threshold.
  __device__ void offer(int query, Candidate candidate) const {
    if (k == 1) {
      const float implied = bound.threshold(terms[query], candidate.score);
      if (candidate.score < raise(thresholds + query, implied)) return;
    }
    const int place = atomicAdd(counts + query, 1);
    if (place < capacity) {
      own(query)[place] = candidate;
    } else if (place >= longest() || !put_in_page(query, place - capacity, candidate)) {
      raise(thresholds + query, kInfinity);
      atomicMax(counts + query, kGivenUp);
    }
  }

 private:
  __device__ Candidate* own(int query) const { return candidates + std::int64_t{query} * capacity; }
  __device__ int* pages_of(int query) const { return pages + std::int64_t{query} * pages_per_list; }

  /// The thread with a page's first place takes the page, and those with later places wait for it.
  /// False if the pool is empty.
  __device__ bool put_in_page(int query, unsigned place, Candidate candidate) const {
    volatile int& entry = pages_of(query)[place / kPageSize];
    if (place % kPageSize == 0) entry = atomicAdd(pages_taken, 1) + 1;
    int page = 0;
    while (page == 0) page = entry;
    if (page > pool_pages) return false;
    pool[std::int64_t{page - 1} * kPageSize + place % kPageSize] = candidate;
    return true;
  }

  /// An atomic maximum that returns the old value. As integers, negative floats run backwards.
  __device__ static float raise(float* value, float least) {
    const int bits = __float_as_int(least);
    return bits >= 0 ? __int_as_float(atomicMax(reinterpret_cast<int*>(value), bits))
                     : __uint_as_float(atomicMin(reinterpret_cast<unsigned*>(value), bits));
  }
};

}  // namespace bench::search::gpu
