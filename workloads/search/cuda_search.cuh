// An exact search at the speed of tensor cores: the filter lists candidates in f16, and a team
// of threads then ranks each query's finalists in the precision of the input.
//
// A Task says what is ranked and where the answer goes:
//   struct Measure {
//     void add(T query, T row);          one coordinate of each
//     template <int kLanes> T total();   over a group of lanes; the lowest is the best
//   };
//   void write(std::int64_t query, const Finalist<T>* best, int count) const;   by a whole warp
#pragma once

#include "kernels/cuda/launch_limit.hpp"
#include "kernels/cuda/sort.cuh"
#include "workloads/search/cuda_filter.cuh"
#include "workloads/search/cuda_leftovers.cuh"

namespace bench::search {

template <class T>
struct Finalist {
  T measure;
  int row;

  __device__ bool operator<(const Finalist& other) const {
    return measure < other.measure || (measure == other.measure && row < other.row);
  }
};

template <class T>
struct RankJob {
  Points<T> rows;
  Points<T> queries;
  CandidateLists lists;
  Leftovers leftovers;
  /// The number of the batch's first query.
  std::int64_t first_query;
  int finalists;
};

using RankingWarp = cuda::Team<kWarpSize>;
using RankingBlock = cuda::Team<256>;

/// Blocks of one warp would leave half of a multiprocessor empty.
template <class Team>
inline constexpr int kTeamsPerBlock = Team::kIsWarp ? 2 : 1;

/// By one warp. Keeps the candidates within the error bound of the k-th best. Returns how many they
/// are, which is more than `job.finalists` if the query must go to the exact search.
template <class T>
__device__ int choose_finalists(const RankJob<T>& job, int query, Finalist<T>* finalists) {
  const CandidateLists& lists = job.lists;
  const Candidate* candidates = lists.of(query);
  const int count = lists.counts[query];
  if (count > lists.capacity) return count;
  if (count == 0) return 0;
  const WarpKeys keys(count, [&](int i) { return key_of(candidates[i].score); });
  const unsigned kth = keys.kth_largest(lists.k);
  const float threshold = lists.bound.threshold(lists.half_norms[query], score_of(kth));
  if (threshold == ErrorBound::kUndecided) return job.finalists + 1;

  int kept = 0;
  for (int first = 0; first < count; first += kWarpSize) {
    const int i = first + lane_index();
    const bool keep = i < count && candidates[i].score >= threshold;
    const unsigned keeping = __ballot_sync(kAllLanes, keep);
    const int place = kept + __popc(keeping & ((1U << lane_index()) - 1));
    if (keep && place < job.finalists) finalists[place].row = candidates[i].row;
    kept += __popc(keeping);
  }
  return kept;
}

/// A group of `kLanes` lanes takes a finalist.
template <class Team, class Measure, int kLanes, bool kAligned, class T>
__device__ void measure_finalists(const RankJob<T>& job, int query, Finalist<T>* finalists,
                                  int count) {
  constexpr int kSize = Vector<T>::kSize;
  const int member = lane_index() % kLanes;
  for (int first = 0; first < count; first += Team::kSize / kLanes) {
    const int i = first + Team::member() / kLanes;
    Measure measure{};
    if (i < count) {
      const T* row = job.rows.row(finalists[i].row);
#pragma unroll 4
      for (int c = member * kSize; c < job.rows.dim; c += kLanes * kSize) {
        const Vector<T> a = job.queries.template load<kAligned>(job.queries.row(query), c);
        const Vector<T> b = job.rows.template load<kAligned>(row, c);
#pragma unroll
        for (int j = 0; j < kSize; ++j) measure.add(a.at[j], b.at[j]);
      }
    }
    const T total = measure.template total<kLanes>();
    if (i < count && member == 0) finalists[i].measure = total;
  }
}

template <class Team, class T, class Task>
__global__ void __launch_bounds__(kTeamsPerBlock<Team>* Team::kSize)
    rank_finalists(RankJob<T> job, Task task, int first, int end) {
  extern __shared__ __align__(16) unsigned char shared_places[];
  Finalist<T>* finalists =
      reinterpret_cast<Finalist<T>*>(shared_places) + Team::index() * job.finalists;
  const int query = first + blockIdx.x * kTeamsPerBlock<Team> + Team::index();
  if (query >= end) return;

  const int count =
      Team::from_first_warp(Team::in_first_warp() ? choose_finalists(job, query, finalists) : 0);
  if (count > job.finalists) {
    if (Team::member() == 0) job.leftovers.add(job.first_query + query);
    return;
  }
  using Measure = typename Task::Measure;
  if (!job.rows.aligned() || !job.queries.aligned()) {
    measure_finalists<Team, Measure, 8, false>(job, query, finalists, count);
  } else if (job.rows.dim < 2 * kWarpSize * Vector<T>::kSize) {
    measure_finalists<Team, Measure, 8, true>(job, query, finalists, count);
  } else {
    measure_finalists<Team, Measure, kWarpSize, true>(job, query, finalists, count);
  }
  Team::sync();
  cuda::sort<Team>(finalists, count);
  if (!Team::in_first_warp()) return;
  task.write(job.first_query + query, finalists, min(count, job.lists.k));
}

template <class T>
class FilteredSearch {
 public:
  FilteredSearch(const SearchShape& shape, const FilterPlan& plan, const Problem& problem)
      : shape_(shape),
        plan_(plan),
        filter_(shape, plan, problem),
        leftovers_(shape.queries),
        queries_per_launch_(cuda::items_per_launch(problem.max_launch_ms, plan.batch, effort())) {}

  /// Returns the queries that it left unanswered.
  template <class Task>
  cuda::RowList run(const T* row_values, const T* query_values, const Task& task,
                    cudaStream_t stream) const {
    const Leftovers leftovers = leftovers_.emptied(stream);
    const Points<T> rows{row_values, static_cast<int>(shape_.dim)};
    filter_.prepare(rows, stream);
    cuda::for_each_launch(shape_.queries, plan_.batch, [&](std::int64_t first, int count) {
      const Points<T> queries{query_values + first * rows.dim, rows.dim};
      const CandidateLists lists = filter_.collect(rows, queries, first, count, stream);
      const RankJob<T> job{rows, queries, lists, leftovers, first, plan_.finalists};
      if (plan_.ranks_by_block) {
        rank<RankingBlock>(job, count, task, stream);
      } else {
        rank<RankingWarp>(job, count, task, stream);
      }
    });
    return leftovers_.list();
  }

 private:
  /// Of ranking one query with a full list.
  cuda::Effort effort() const {
    const double values = 1.0 * plan_.finalists * shape_.dim;
    const double comparisons = cuda::comparisons_to_sort(plan_.finalists);
    return {.instructions = 4 * values + 16 * comparisons + 200.0 * plan_.capacity,
            .f64_instructions = sizeof(T) == 8 ? 3 * values + 2 * comparisons : 0,
            .bytes = sizeof(T) * values};
  }

  template <class Team, class Task>
  void rank(const RankJob<T>& job, int queries, const Task& task, cudaStream_t stream) const {
    constexpr int kTeams = kTeamsPerBlock<Team>;
    const std::size_t shared_bytes = sizeof(Finalist<T>) * kTeams * job.finalists;
    cuda::for_each_launch(queries, queries_per_launch_, [&](int first, int count) {
      rank_finalists<Team><<<ceil_div(count, kTeams), kTeams * Team::kSize, shared_bytes, stream>>>(
          job, task, first, first + count);
    });
    cuda::check(cudaGetLastError(), "ranking candidates");
  }

  SearchShape shape_;
  FilterPlan plan_;
  Filter<T> filter_;
  LeftoverBuffer leftovers_;
  std::int64_t queries_per_launch_;
};

}  // namespace bench::search
