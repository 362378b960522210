#include "kernels/search/cpu/exact.hpp"

#include <algorithm>

#include "kernels/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/search/cpu/exact.cpp"
#include <hwy/foreach_target.h>

#include "kernels/search/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bench::search::cpu::HWY_NAMESPACE {
namespace {

/// The rows that a scan measures before it looks at the queues.
constexpr std::int64_t kMaxStep = 64;

template <class T>
HWY_INLINE T distance_of(const ExactJob<T>& job, std::int64_t query, std::int64_t row) {
  const T* const a = job.task.queries[query];
  const T* const b = job.task.rows[row];
  const std::int64_t dim = job.task.rows.dim;
  return job.by_product ? -2 * sum_of_terms(a, b, dim, AddProduct())
                        : sum_of_terms(a, b, dim, AddSquaredDifference());
}

template <class T>
T measure(const ExactJob<T>& job, std::int64_t query, std::int64_t row) {
  return distance_of(job, query, row);
}

/// The distance that a pair must not exceed to be of use.
template <class T>
HWY_INLINE T worst_for(const ExactJob<T>& job, std::int64_t query, std::int64_t row) {
  const T worst = job.queues.worst(query);
  return job.pairs == Pairs::others ? std::max(worst, job.queues.worst(row)) : worst;
}

/// True if a queue took the pair.
template <class T>
HWY_INLINE bool offer(const ExactJob<T>& job, std::int64_t query, std::int64_t row, T distance) {
  bool taken = job.queues.offer(query, {distance, row});
  if (job.pairs == Pairs::others) taken |= job.queues.offer(row, {distance, query});
  return taken;
}

template <class T>
void scan(const ExactJob<T>& job) {
  const Points<T> rows = job.task.rows;
  const Points<T> queries = job.task.queries;
  const bool is_mutual = job.pairs == Pairs::others;
  // Few enough rows to stay in the level 1 cache for all the queries.
  const std::int64_t step = std::clamp<std::int64_t>(16384 / sizeof(T) / rows.dim, 1, kMaxStep);
  for (std::int64_t first = job.rows.first; first < job.rows.end(); first += step) {
    for (std::int64_t query = job.queries.first; query < job.queries.end(); ++query) {
      if (queries.is_absent(query)) continue;
      const std::int64_t end = job.pairs == Pairs::all ? job.rows.end() : query;
      const std::int64_t count = std::min({step, job.rows.end() - first, end - first});
      T distances[kMaxStep];
      for (std::int64_t i = 0; i < count; ++i) {
        distances[i] = distance_of(job, query, first + i);
      }
      const T worst = job.queues.worst(query);
      for (std::int64_t i = 0; i < count; ++i) {
        if ((distances[i] <= worst || is_mutual) && !rows.is_absent(first + i)) {
          offer(job, query, first + i, distances[i]);
        }
      }
    }
  }
}

template <class T>
int rerank(const ExactJob<T>& job, std::span<const Candidate> candidates, const Frame<T>& frame,
           const T* gains) {
  int in_vain = 0;
  for (const Candidate& candidate : candidates) {
    const std::int64_t query = job.queries.first + candidate.lane;
    const std::int64_t row = job.rows.first + candidate.row;
    if (job.pairs != Pairs::all && row >= query) continue;
    // The candidates before this one may have lowered the limits.
    if (candidate.score >= frame.score_of(worst_for(job, query, row) * gains[candidate.lane]))
      continue;
    in_vain += !offer(job, query, row, distance_of(job, query, row));
  }
  return in_vain;
}

}  // namespace
}  // namespace bench::search::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::search::cpu {

template <class T>
Exact<T> choose_exact() {
  return {.measure = BENCH_SIMD_DISPATCH(measure<T>),
          .scan = BENCH_SIMD_DISPATCH(scan<T>),
          .rerank = BENCH_SIMD_DISPATCH(rerank<T>)};
}

template Exact<float> choose_exact();
template Exact<double> choose_exact();

}  // namespace bench::search::cpu
#endif
