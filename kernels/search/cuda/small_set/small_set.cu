// Many queries against a corpus that is small enough to be read from the caches. There, keeping
// lists would cost more than the products, so one kernel does everything: each warp takes 32
// queries at a time from their coordinates to their answers, and writes nothing else to memory.
// Where a lane would have too much to rank, a second kernel does that, in rank_marks.cuh.

#include <algorithm>

#include "kernels/cuda/launch_limit.hpp"
#include "kernels/cuda/resident_kernel.cuh"
#include "kernels/search/cuda/costs.hpp"
#include "kernels/search/cuda/path.cuh"
#include "kernels/search/cuda/small_set/lane_heap.cuh"
#include "kernels/search/cuda/small_set/quad_measure.cuh"
#include "kernels/search/cuda/small_set/rank_marks.cuh"

namespace bench::search::gpu {
namespace small {
namespace {

static_assert(kSmallSetMaxDim == kMaxSteps * kStepWidth + kTailWidth);

constexpr int kMaxWarps = 8;
/// Measuring a row for each lane takes as long as brute force does for this many pairs.
constexpr int kPairsPerRound = 64;

template <class T>
struct Job {
  Search<T> search;
  Frame<T> frame;
  Pages pages;
  PaddedRows<T> padded;
  Sampling sampling;
  ErrorBound bound;
  /// The rounds of measuring that ordinary data stays under.
  int usual_rounds;
  QueryList leftovers;
  /// If there are words, the kernel stops at filling them, and has no heaps.
  Marks marks;
  int bytes_per_warp;
  std::int64_t first_query;
  std::int64_t end_query;
};

/// The warp's stores are adjacent, so each lane writes for others. The heaps are spent.
template <class T>
__device__ void write_answers(const Search<T>& search, Neighbor<T>* heaps, std::int64_t first,
                              int count) {
  const int k = search.k;
  __syncwarp();
  const unsigned inverse = 0x7FFF'FFFF / k + 1;
  std::int64_t* const ids = search.ids + first * k;
#pragma unroll 1
  for (int i = lane_index(); i < count * k; i += kWarpSize) {
    const unsigned query = __umulhi(2 * i, inverse);  // i / k
    const unsigned owner = query % 8 * kQuad + query / 8;
    const Neighbor<T>& neighbor = heaps[(i - query * k) * kWarpSize + owner];
    ids[i] = neighbor.row;
    if (search.scores == nullptr) continue;
    search.scores[first * k + i] = search.score_of(first + query, neighbor.key);
  }
  __syncwarp();
  const int own = held_query(quad_member());
  if (search.votes == nullptr || own >= count) return;

  Neighbor<T>* const places = heaps + lane_index();
  const auto label_at = [&](int place) -> std::int64_t& {
    return *reinterpret_cast<std::int64_t*>(places + place * kWarpSize);
  };
  // On its way, it leaves the labels in the places of their rows.
  const int quick = vote_among_few<1>(k, [&](int place) {
    return label_at(place) = __ldg(search.labels + places[place * kWarpSize].row);
  });
  search.votes[first + own] = quick >= 0 ? quick : vote<1>(k, label_at);
}

/// This lane's words of the table, and 0 for those that have no bit in `words`.
__device__ void copy_marks(Table& table, unsigned words, unsigned* target) {
  const auto marks = [&](int word) { return (words >> word & 1) != 0 ? table[word] : 0; };
#pragma unroll
  for (int i = 0; i < kWords; i += 4) {
    *reinterpret_cast<uint4*>(target + i) = {marks(i), marks(i + 1), marks(i + 2), marks(i + 3)};
  }
}

template <int kSteps, class T>
__device__ void answer_queries(const Job<T>& job, Table& table, std::int64_t first, int count) {
  const Search<T>& search = job.search;
  const Points<T> queries = search.queries.from(first);
  // First, so that its loads bring the queries into L1 together, and not one after another.
  const QuadMeasure<T> measure(job.padded, queries, count);
  WarpFilter<kSteps> filter(job.pages, table, job.frame, queries, count);
  const float threshold = filter.find_threshold(job.sampling, job.bound);
  const bool exists = held_query(quad_member()) < count;
  bool is_open = exists && threshold != ErrorBound::kUndecided;
  filter.aim(is_open ? threshold : kInfinity);

  auto* const heaps = reinterpret_cast<Neighbor<T>*>(&table + 1);
  const bool only_marks = job.marks.words != nullptr;
  const LaneHeap<T> heap(heaps, only_marks ? 0 : search.k);
  const int rows = static_cast<int>(search.row_count);
  int credit = job.usual_rounds * kPairsPerRound;
  for (int page = 0; page < job.pages.count; page += kTablePages) {
    unsigned words = filter.mark(page) & (is_open ? ~0U : 0);
    if (only_marks) {
      const auto own = static_cast<int>(first - job.first_query) + held_query(quad_member());
      if (exists) copy_marks(table, words, job.marks.of(own) + page * kQuad);
      continue;
    }
    unsigned marks = 0;
    int word = 0;
    while (const unsigned busy = __ballot_sync(kAllLanes, (words | marks) != 0)) {
      const bool has_row = (words | marks) != 0;
      // Once the busy lanes have cost as much as brute force would, it gets their queries.
      credit -= kPairsPerRound;
      if (credit < 0 && credit + __popc(busy) * rows < 0) {
        is_open = is_open && !has_row;
        break;
      }
      if (marks == 0 && has_row) {
        word = take_highest_bit(words);
        marks = table[word];
      }
      const int member = take_highest_bit(marks);
      const int row = has_row ? job.pages.row(page * kQuad + word, member) : 0;
      const T sum = measure.sum_with(row, search.sums_products());
      if (has_row) heap.offer({key_of(search.measure_of(sum, row)), static_cast<unsigned>(row)});
    }
  }
  if (only_marks) return;
  if (exists && !is_open) job.leftovers.add(first + held_query(quad_member()));
  heap.sort();
  write_answers(search, heaps, first, count);
}

template <int kSteps, class T>
__global__ void __launch_bounds__(kMaxWarps* kWarpSize, kSteps <= 4 ? 2 : 1)
    search_small_set(const Job<T> job) {
  cuda::wait_for_previous_launch();
#if BENCH_HAS_MMA
  auto& table =
      *reinterpret_cast<Table*>(shared_memory<std::byte>() + warp_index() * job.bytes_per_warp);
  const int step = gridDim.x * blockDim.x;
  for (std::int64_t first = job.first_query + blockIdx.x * blockDim.x + warp_index() * kWarpSize;
       first < job.end_query; first += step) {
    if (const std::int64_t next = first + step + lane_index(); next < job.end_query) {
      asm("prefetch.global.L2 [%0];" ::"l"(job.search.queries.row(next)));
    }
    const int count = static_cast<int>(min(job.end_query - first, std::int64_t{kWarpSize}));
    answer_queries<kSteps>(job, table, first, count);
  }
#endif
}

template <class T>
auto kernel_for(int steps) {
  if (steps == 0) return search_small_set<0, T>;
  if (steps <= 2) return steps == 1 ? search_small_set<1, T> : search_small_set<2, T>;
  if (steps <= 4) return search_small_set<4, T>;
  return steps <= 8 ? search_small_set<8, T> : search_small_set<kMaxSteps, T>;
}

template <class T>
class SmallSet final : public Path<T> {
 public:
  explicit SmallSet(const Setting<T>& setting) : shape_(setting.shape), corpus_(setting.corpus) {
    const int k = static_cast<int>(shape_.k);
    pages_ = {nullptr, plan_.pages, plan_.steps};
    const std::int64_t words = std::int64_t{kPageStrips} * pages_.count * pages_.words_per_strip();
    pages_.words = setting.scratch.template take<uint4>(words);
    padded_.width = round_up(static_cast<int>(shape_.dim), PaddedRows<T>::kStride);
    padded_.values = setting.scratch.template take<T>(shape_.rows * padded_.width);

    std::int64_t fitting = shape_.queries;
    if (keeps_heaps(shape_)) {
      bytes_per_warp_ += k * kWarpSize * sizeof(Neighbor<T>);
    } else {
      marks_.per_query = plan_.mark_bytes() / sizeof(unsigned);
      fitting = std::min(fitting, kMostMarkBytes / plan_.mark_bytes());
      marks_.words = setting.scratch.template take<unsigned>(fitting * marks_.per_query);
    }
    queries_per_launch_ = cuda::items_per_launch(setting.max_launch_ms, fitting, effort());
    // Fewer warps if the queries would not reach every multiprocessor.
    const int least_reach = kWarpSize * cuda::properties().multiProcessorCount;
    warps_ = static_cast<int>(std::min<std::int64_t>(kMaxWarps, ceil_div(fitting, least_reach)));
    warps_ = std::min<int>(warps_, cuda::properties().sharedMemPerBlockOptin / bytes_per_warp_);
    kernel_ = {kernel_for<T>(pages_.steps), warps_ * kWarpSize,
               static_cast<std::size_t>(warps_ * bytes_per_warp_)};
  }

  void run(const Search<T>& search, QueryList leftovers, cudaStream_t stream) const override {
    corpus_.make_frame(stream);
    cuda::launch(pack_strips<T>, cuda::Grid(pages_.count * kPageStrips, kTiles * kWarpSize), stream,
                 search.rows, static_cast<int>(shape_.rows), corpus_.frame(), pages_, padded_);

    const ErrorBound bound = corpus_.error_bound(ErrorBound::Terms::in_the_sum);
    const auto answer = [&](std::int64_t first, std::int64_t count) {
      kernel_.launch({search, corpus_.frame(), pages_, padded_, plan_.sampling, bound,
                      usual_rounds_, leftovers, marks_, bytes_per_warp_, first, first + count},
                     stream, ceil_div(count, warps_ * kWarpSize));
      if (marks_.words != nullptr) rank(search, first, static_cast<int>(count), leftovers, stream);
    };
    cuda::for_each_launch(shape_.queries, queries_per_launch_, answer);
  }

 private:
  void rank(Search<T> search, std::int64_t first, int count, QueryList leftovers,
            cudaStream_t stream) const {
    search.rows = {padded_.values, padded_.width};
    const int most_rows = usual_rounds_ + static_cast<int>(shape_.rows / 8);
    const MarkRanking<T> job{search, pages_, marks_, first, count, capacity_, most_rows, leftovers};
    const cuda::Grid grid(ceil_div(count, kRankingWarps), kRankingWarps * kWarpSize,
                          WarpRanker<T>::shared_bytes(capacity_));
    cuda::launch(rank_marks<T>, grid, stream, job);
  }

  /// Of a query whose warp goes on measuring for as long as it may, among rows that all tie.
  cuda::Effort effort() const {
    const double rounds = usual_rounds_ + shape_.rows * 1.0 * kWarpSize / kPairsPerRound;
    const double ranking = marks_.words == nullptr ? 200 : 3.0 * capacity_;
    return {
        .instructions = shape_.rows * (shape_.dim + 24.0) + rounds * (3.0 * shape_.dim + ranking),
        .f64_instructions = sizeof(T) == 8 ? 2 * rounds * shape_.dim : 0,
        .bytes = shape_.dim * sizeof(T) + 16.0 * shape_.k + 4.0 * marks_.per_query};
  }

  SearchShape shape_;
  Corpus<T>& corpus_;
  Plan plan_{shape_};
  int usual_rounds_ = static_cast<int>(4 * plan_.least_candidates) + 32 + plan_.pages;
  int capacity_ = WarpRanker<T>::capacity_for(static_cast<int>(shape_.k),
                                              static_cast<int>(2.4 * plan_.least_candidates));
  Pages pages_;
  PaddedRows<T> padded_;
  Marks marks_{};
  int bytes_per_warp_ = sizeof(Table);
  int warps_;
  cuda::ResidentKernel<Job<T>> kernel_;
  std::int64_t queries_per_launch_;
};

}  // namespace
}  // namespace small

template <class T>
std::unique_ptr<Path<T>> plan_small_set(const Setting<T>& setting) {
  return std::make_unique<small::SmallSet<T>>(setting);
}

template std::unique_ptr<Path<float>> plan_small_set(const Setting<float>&);
template std::unique_ptr<Path<double>> plan_small_set(const Setting<double>&);

}  // namespace bench::search::gpu
