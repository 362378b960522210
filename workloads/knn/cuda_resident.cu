// A block keeps the training set in shared memory, and each of its warps takes 32 queries at a time
// from their coordinates to their votes. The warp filters them together on the tensor cores, and
// each lane then measures its own query's few candidates exactly.

#include "workloads/knn/cuda_resident.cuh"

#include "kernels/cuda/launch_limit.hpp"
#include "workloads/knn/cuda_vote.cuh"
#include "workloads/knn/resident/warp_filter.cuh"

namespace bench::knn {
namespace {

using namespace resident;

/// With more, the exact search is quicker.
constexpr int kMaxCandidates = 96;
/// The warps that must go through the loop together, for wgmma.
constexpr int kTeamWarps = 4;
constexpr int kTeamSize = kTeamWarps * kWarpSize;
constexpr int kMinWarps = 8;
template <class T>
constexpr int kMaxWarps = sizeof(T) == 4 ? 16 : 12;

template <class T>
struct Job {
  Data<T> data;
  int rows;
  int dim;
  int k;
  search::Frame<T> frame;
  search::ErrorBound bound;
  search::Leftovers leftovers;
};

/// The nearest rows so far, in order.
template <class T, int kPlaces>
struct Nearest {
  T distances[kPlaces];
  int rows[kPlaces] = {};

  __device__ Nearest() {
    for (T& distance : distances) distance = search::kInfinity;
  }

  __device__ void insert(T distance, int row) {
    bool before_previous = beats(distance, row, kPlaces - 1);
#pragma unroll
    for (int place = kPlaces - 1; place >= 0; --place) {
      const bool displaced = before_previous;
      const int previous = max(place - 1, 0);
      before_previous = place > 0 && beats(distance, row, previous);
      const T incoming = before_previous ? distances[previous] : distance;
      const int incoming_row = before_previous ? rows[previous] : row;
      distances[place] = displaced ? incoming : distances[place];
      rows[place] = displaced ? incoming_row : rows[place];
    }
  }

  __device__ bool beats(T distance, int row, int place) const {
    return (distance < distances[place]) | ((distance == distances[place]) & (row < rows[place]));
  }
};

/// Measures the marked rows of `groups`. Returns false if they are too many.
template <class T, int kPlaces>
__device__ bool rank_candidates(const Point<T>& query, const TrainingSet<T>& set, Table& table,
                                unsigned groups, Nearest<T, kPlaces>& nearest) {
  int group = 0;
  unsigned marks = 0;
  for (int measured = 0; (groups | marks) != 0; ++measured) {
    // Counting is slow, and few queries get this far.
    if (measured == kPlaces + 6 &&
        measured + __popc(marks) + table.count_marks(groups) > kMaxCandidates) {
      return false;
    }
    if (marks == 0) {
      group = 31 - __clz(groups);
      groups ^= 1U << group;
      marks = table.marks(group);
    }
    const int member = 31 - __clz(marks);
    marks ^= 1U << member;
    const int row = member * kGroups + group;
    nearest.insert(query.squared_distance(set.exact[row]), row);
  }
  return true;
}

/// Neighbours pass through the table, so that a warp's stores are adjacent.
template <class T, int kPlaces>
__device__ void write_answers(const Job<T>& job, Table& table, const int (&rows)[kPlaces],
                              std::int64_t first, int count) {
  const int lane = lane_index();
  std::int64_t labels[kPlaces];
  __syncwarp();
#pragma unroll
  for (int place = 0; place < kPlaces; ++place) {
    if (place < job.k) table.neighbors[lane * job.k + place] = rows[place];
    labels[place] = place < job.k ? __ldg(job.data.labels + rows[place]) : -1;
  }
  __syncwarp();
  std::int64_t* neighbors = job.data.neighbors + first * job.k + lane;
#pragma unroll
  for (int i = 0; i < kPlaces * kWarpSize; i += kWarpSize) {
    if (i + lane < count * job.k) neighbors[i] = table.neighbors[i + lane];
  }
  if (lane < count) job.data.predictions[first + lane] = thread_vote(labels);
  __syncwarp();
}

/// `count` may be 0 or less for a warp that only keeps its warpgroup company.
template <class Products, int kPlaces, class T>
__device__ void answer_queries(const Job<T>& job, const TrainingSet<T>& set, Table& table,
                               const Point<T>& query, std::int64_t first, int count) {
  const int lane = lane_index();
  const float half_norm = query.round(set.centre, *job.frame.scale, [&](int i, unsigned halves) {
    table.halves[lane][i] = halves;
  });
  WarpFilter<Products> filter(set.octets, table);
  const float kth = filter.kth_score(job.k);
  const float threshold = job.bound.threshold(half_norm, kth - kLift);
  const bool decided = kth > 0 && threshold != search::ErrorBound::kUndecided;
  const unsigned groups = filter.mark(decided ? threshold + kLift : search::kInfinity);

  Nearest<T, kPlaces> nearest;
  const bool ranked = rank_candidates(query, set, table, groups, nearest);
  if (!(decided && ranked) && lane < count) job.leftovers.add(first + lane);
  write_answers(job, table, nearest.rows, first, count);
}

/// For any k up to `kPlaces`.
template <class Products, class T, int kPlaces>
__global__ void __launch_bounds__(kMaxWarps<T>* kWarpSize, 1)
    search_resident(const BENCH_GRID_CONSTANT Job<T> job, std::int64_t begin, std::int64_t end) {
  if constexpr (Products::kCompiled) {
    extern __shared__ __align__(128) uint4 shared_set[];
    TrainingSet<T>& set = *reinterpret_cast<TrainingSet<T>*>(shared_set);
    const int warp = search::uniform(cuda::warp_index());
    Table& table = reinterpret_cast<Table*>(&set + 1)[warp];
    set.load({job.data.train, job.dim}, job.rows, job.frame);
    Products::publish_pages();
    __syncthreads();

    const search::Points<T> queries{job.data.queries, job.dim};
    const int step = gridDim.x * blockDim.x;
    const int team = warp / kTeamWarps * gridDim.x + blockIdx.x;
    for (std::int64_t start = begin + team * kTeamSize; start < end; start += step) {
      const std::int64_t first = start + warp % kTeamWarps * kWarpSize;
      const std::int64_t index = min(first + lane_index(), end - 1);
      const Point<T> query(queries, index);
      if (index + step < end) asm("prefetch.global.L2 [%0];" ::"l"(queries.row(index + step)));
      answer_queries<Products, kPlaces>(
          job, set, table, query, first,
          static_cast<int>(min(end - first, std::int64_t{kWarpSize})));
    }
  }
}

template <class Products, class T>
auto kernel_for(int k) {
  if (k <= 5) return search_resident<Products, T, 5>;
  return k <= 10 ? search_resident<Products, T, 10> : search_resident<Products, T, kMaxK>;
}

template <class T>
int shared_bytes(int warps) {
  return static_cast<int>(sizeof(TrainingSet<T>) + warps * sizeof(Table));
}

template <class T>
int warps_that_fit() {
  const auto limit = static_cast<int>(cuda::properties().sharedMemPerBlockOptin);
  int warps = kMaxWarps<T>;
  while (warps > 0 && shared_bytes<T>(warps) > limit) warps -= kTeamWarps;
  return warps;
}

/// The extras count as 16 more coordinates, and the bound keeps within half of a format's range.
search::ErrorBound error_bound() {
  search::OperandFormat format = search::kF16;
  format.largest = kFarthest;
  return {format, 2 * kDim, 0, kLift};
}

/// Of a query with as many candidates as it may have.
template <class T>
cuda::Effort effort_of(const Sizes& sizes) {
  const double measuring = kMaxCandidates * (2.0 * kDim + 2.0 * sizes.k);
  return {.instructions = 16.0 * kRows + 4 * measuring,
          .f64_instructions = sizeof(T) == 8 ? measuring : 0,
          .bytes = kDim * sizeof(T) + 8.0 * (sizes.k + 1)};
}

}  // namespace

template <class T>
bool ResidentSearch<T>::suits(const Problem& problem) {
  const Sizes sizes = sizes_of(problem);
  const bool forced = search::tensor_cores_of(problem.params) != search::TensorCores::automatic;
  // A query costs the same however short the training set is, unlike in the plain search.
  const bool pays = sizes.query_size >= 4096 && sizes.train_size * (sizes.dim + 6) >= 7500;
  return sizes.dim <= kDim && sizes.k <= kMaxK && sizes.train_size <= kRows && (forced || pays) &&
         search::instructions_for(problem) != search::Instructions::none &&
         warps_that_fit<T>() >= kMinWarps;
}

template <class T>
ResidentSearch<T>::ResidentSearch(const Problem& problem)
    : sizes_(sizes_of(problem)),
      instructions_(search::instructions_for(problem)),
      packer_(sizes_.dim, false, problem.max_launch_ms),
      leftovers_(sizes_.query_size),
      queries_per_launch_(
          cuda::items_per_launch(problem.max_launch_ms, sizes_.query_size, effort_of<T>(sizes_))) {}

template <class T>
cuda::RowList ResidentSearch<T>::run(const Data<T>& data, cudaStream_t stream) const {
  const Job<T> job{.data = data,
                   .rows = static_cast<int>(sizes_.train_size),
                   .dim = static_cast<int>(sizes_.dim),
                   .k = static_cast<int>(sizes_.k),
                   .frame = packer_.frame(),
                   .bound = error_bound(),
                   .leftovers = leftovers_.emptied(stream)};
  packer_.fit({data.train, job.dim}, job.rows, stream);

  const auto kernel = instructions_ == search::Instructions::wgmma
                          ? kernel_for<WgmmaProducts, T>(job.k)
                          : kernel_for<MmaProducts, T>(job.k);
  const int warps = warps_that_fit<T>();
  const auto bytes = shared_bytes<T>(warps);
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  cuda::for_each_launch(
      sizes_.query_size, queries_per_launch_, [&](std::int64_t first, std::int64_t count) {
        const auto blocks = std::min<std::int64_t>(cuda::properties().multiProcessorCount,
                                                   ceil_div(count, kTeamSize));
        kernel<<<blocks, warps * kWarpSize, bytes, stream>>>(job, first, first + count);
      });
  cuda::check(cudaGetLastError(), "searching a resident training set");
  return leftovers_.list();
}

template class ResidentSearch<float>;
template class ResidentSearch<double>;

}  // namespace bench::knn
