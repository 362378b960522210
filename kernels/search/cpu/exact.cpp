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
/// Of the next candidate's row. By then the hardware has seen where the reads are going.
constexpr std::int64_t kPrefetchedBytes = 512;

template <class T>
HWY_INLINE T distance_between(const T* a, const T* b, std::int64_t dim, bool by_product) {
  return by_product ? -2 * sum_of_terms(a, b, dim, AddProduct())
                    : sum_of_terms(a, b, dim, AddSquaredDifference());
}

template <class T>
HWY_INLINE T distance_of(const ExactJob<T>& job, std::int64_t query, std::int64_t row) {
  const Task<T>& task = job.task;
  return distance_between(task.queries[query], task.rows[row], task.rows.dim, job.by_product);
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
HWY_INLINE void prefetch_row(const Points<T>& rows, std::int64_t row) {
  const std::int64_t count = std::min<std::int64_t>(rows.dim, kPrefetchedBytes / sizeof(T));
  for (std::int64_t i = 0; i < count; i += 64 / sizeof(T)) __builtin_prefetch(rows[row] + i);
}

template <class T>
int rerank(const ExactJob<T>& job, std::span<const Candidate> candidates, const Frame<T>& frame,
           const T* gains) {
  // The candidates before one may have lowered its limits.
  const auto may_win = [&](const Candidate& candidate) {
    const std::int64_t query = job.queries.first + candidate.lane;
    const std::int64_t row = job.rows.first + candidate.row;
    return (job.pairs == Pairs::all || row < query) &&
           candidate.score < frame.score_of(worst_for(job, query, row) * gains[candidate.lane]);
  };
  int in_vain = 0;
  auto next = std::ranges::find_if(candidates, may_win);
  while (next != candidates.end()) {
    const Candidate candidate = *next;
    next = std::find_if(next + 1, candidates.end(), may_win);
    if (next != candidates.end()) prefetch_row(job.task.rows, job.rows.first + next->row);
    const std::int64_t query = job.queries.first + candidate.lane;
    const std::int64_t row = job.rows.first + candidate.row;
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
  return {.distance = BENCH_SIMD_DISPATCH(distance_between<T>),
          .scan = BENCH_SIMD_DISPATCH(scan<T>),
          .rerank = BENCH_SIMD_DISPATCH(rerank<T>)};
}

template Exact<float> choose_exact();
template Exact<double> choose_exact();

}  // namespace bench::search::cpu
#endif
