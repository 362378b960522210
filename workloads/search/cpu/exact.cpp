#include "workloads/search/cpu/exact.hpp"

#include <algorithm>

#include "kernels/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/search/cpu/exact.cpp"
#include <hwy/foreach_target.h>

#include "workloads/search/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bench::search::cpu::HWY_NAMESPACE {
namespace {

/// The rows that a scan measures before it looks at the queues.
constexpr std::int64_t kMaxStep = 64;

template <class V>
HWY_INLINE V add_square(V sum, V difference) {
  return hn::MulAdd(difference, difference, sum);
}

template <class T>
HWY_INLINE T squared_distance(const T* a, const T* b, std::int64_t dim) {
  const hn::ScalableTag<T> d;
  constexpr int kStep = kLanes<T>;
  Vector<T> sum = hn::Zero(d);
  std::int64_t i = 0;
  if (dim >= 4 * kStep) {
    Vector<T> sums[4] = {sum, sum, sum, sum};  // Hides the latency of the additions.
    for (; i + 4 * kStep <= dim; i += 4 * kStep) {
      HWY_UNROLL(4) for (int part = 0; part < 4; ++part) {
        const std::int64_t at = i + part * kStep;
        sums[part] = add_square(sums[part], hn::LoadU(d, a + at) - hn::LoadU(d, b + at));
      }
    }
    sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  for (; i + kStep <= dim; i += kStep) {
    sum = add_square(sum, hn::LoadU(d, a + i) - hn::LoadU(d, b + i));
  }
  if (i < dim) sum = add_square(sum, load_tail(a + i, dim - i) - load_tail(b + i, dim - i));
  return sum_of_lanes(sum);
}

/// The distance that a pair must not exceed to be of use.
template <class T>
HWY_INLINE T worst_for(const ExactJob<T>& job, std::int64_t query, std::int64_t row) {
  const T worst = job.queues.worst(query);
  return job.among == Among::other_rows ? std::max(worst, job.queues.worst(row)) : worst;
}

/// True if a queue took the pair.
template <class T>
HWY_INLINE bool offer(const ExactJob<T>& job, std::int64_t query, std::int64_t row, T distance) {
  bool taken = job.queues.offer(query, {distance, row});
  if (job.among == Among::other_rows) taken |= job.queues.offer(row, {distance, query});
  return taken;
}

template <class T>
void scan(const ExactJob<T>& job) {
  const Points<T> rows = job.task.rows;
  const Points<T> queries = job.task.queries;
  const bool is_mutual = job.among == Among::other_rows;
  // Few enough rows to stay in the level 1 cache for all the queries.
  const std::int64_t step = std::clamp<std::int64_t>(16384 / sizeof(T) / rows.dim, 1, kMaxStep);
  for (std::int64_t first = job.rows.first; first < job.rows.end(); first += step) {
    for (std::int64_t query = job.queries.first; query < job.queries.end(); ++query) {
      if (queries.is_absent(query)) continue;
      const std::int64_t end = job.among == Among::any_row ? job.rows.end() : query;
      const std::int64_t count = std::min({step, job.rows.end() - first, end - first});
      T distances[kMaxStep];
      for (std::int64_t i = 0; i < count; ++i) {
        distances[i] = squared_distance(queries[query], rows[first + i], rows.dim);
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
int rerank(const ExactJob<T>& job, std::span<const Candidate> candidates, const Frame<T>& frame) {
  const Points<T> rows = job.task.rows;
  const Points<T> queries = job.task.queries;
  int in_vain = 0;
  for (const Candidate& candidate : candidates) {
    const std::int64_t query = job.queries.first + candidate.lane;
    const std::int64_t row = job.rows.first + candidate.row;
    if (job.among != Among::any_row && row >= query) continue;
    // The candidates before this one may have lowered the limits.
    if (candidate.score >= frame.score_of(worst_for(job, query, row))) continue;
    in_vain += !offer(job, query, row, squared_distance(queries[query], rows[row], rows.dim));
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
  return {.scan = BENCH_SIMD_DISPATCH(scan<T>), .rerank = BENCH_SIMD_DISPATCH(rerank<T>)};
}

template Exact<float> choose_exact();
template Exact<double> choose_exact();

}  // namespace bench::search::cpu
#endif
