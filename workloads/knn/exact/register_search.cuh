#pragma once

// The search for many short queries and a small k. A thread keeps two queries and their queues in
// registers, and all threads read the same training row from shared memory.
//
// Some lane of a warp has a new neighbour at nearly every other row, and the rest would wait while
// it inserts. So a lane only notes its candidates, and all lanes insert together now and then.

#include <cstdint>
#include <limits>

#include "frameworks/cuda/warp.cuh"
#include "workloads/knn/cuda_vote.cuh"
#include "workloads/knn/exact/job.cuh"

namespace bench::knn::exact {

inline constexpr int kRegisterThreads = 128;
inline constexpr int kQueriesPerThread = 2;
inline constexpr int kRegisterQueries = kRegisterThreads * kQueriesPerThread;
inline constexpr int kRowsAtOnce = 4;
inline constexpr int kMostNotes = 12;

template <class T, int kDim>
struct RegisterShared {
  static constexpr int kRows = 8192 / (kDim * sizeof(T));
  static constexpr int kChunks = kDim / Chunk<T>::kSize;

  Chunk<T> rows[kRows][kChunks];
  Candidate<T> notes[kQueriesPerThread][kMostNotes][kRegisterThreads];
};

/// The k nearest fill the last k places, so that the worst is always in the same register. Nothing
/// is nearer than the zeros before them.
template <class T, int kPlaces>
class RegisterQueue {
 public:
  /// `notes` is a shared array with a column for each thread.
  __device__ void reset(int k, Candidate<T>* notes) {
    notes_ = notes;
    next_note_ = first_note();
#pragma unroll
    for (int i = 0; i < kPlaces; ++i) sorted_[i] = {i < kPlaces - k ? 0 : kInfiniteKey<T>, 0};
  }

  /// Rows must come in rising order, for ties to go to the lowest.
  __device__ void note(T distance, unsigned row) {
    if (key_of(distance) >= sorted_[kPlaces - 1].key) return;
    *note_at(next_note_) = {key_of(distance), row};
    next_note_ += kNoteStride;
  }

  __device__ bool nearly_full() const {
    return next_note_ >= (kMostNotes - kRowsAtOnce + 1) * kNoteStride;
  }

  __device__ void insert_notes() {
#pragma unroll 1
    for (int offset = first_note(); offset < next_note_; offset += kNoteStride)
      insert(*note_at(offset));
    next_note_ = first_note();
  }

  __device__ void write_answer(const Data<T>& data, std::int64_t query, int k) const {
    std::int64_t labels[kPlaces];
#pragma unroll
    for (int i = 0; i < kPlaces; ++i) {
      const int j = i - (kPlaces - k);
      labels[i] = j < 0 ? -1 : data.labels[sorted_[i].row];
      if (j >= 0) data.neighbors[query * k + j] = sorted_[i].row;
    }
    data.predictions[query] = thread_vote(labels);
  }

 private:
  /// Notes are found by their offset in bytes, which spares the innermost loop any arithmetic.
  static constexpr int kNoteStride = kRegisterThreads * sizeof(Candidate<T>);

  __device__ static int first_note() { return threadIdx.x * sizeof(Candidate<T>); }
  __device__ Candidate<T>* note_at(int offset) const {
    return reinterpret_cast<Candidate<T>*>(reinterpret_cast<char*>(notes_) + offset);
  }

  __device__ void insert(Candidate<T> candidate) {
#pragma unroll
    for (int i = kPlaces - 1; i >= 0; --i) {
      if (candidate.key < sorted_[i].key) sorted_[i] = candidate;
      if (i > 0 && candidate.key < sorted_[i - 1].key) sorted_[i] = sorted_[i - 1];
    }
  }

  Candidate<T> sorted_[kPlaces];
  Candidate<T>* notes_;
  int next_note_;
};

/// The value at `column` of a row that is padded with zeros.
template <class T>
__device__ T padded(const T* row, int column, int dim) {
  return column < dim ? row[column] : T{0};
}

/// Rows past the end of the training set are infinitely far away.
template <class T, int kDim>
__device__ void load_rows(RegisterShared<T, kDim>& shared, const T* train, int rows, int dim) {
  T* values = &shared.rows[0][0].values[0];
#pragma unroll 8
  for (int i = threadIdx.x; i < shared.kRows * kDim; i += kRegisterThreads) {
    const int row = i / kDim;
    values[i] =
        row < rows ? padded(train + row * dim, i % kDim, dim) : std::numeric_limits<T>::infinity();
  }
}

template <class T, int kChunks, int kPlaces>
__device__ void note_rows(const Chunk<T> (&points)[kQueriesPerThread][kChunks],
                          const Chunk<T> (*rows)[kChunks], unsigned first_row,
                          RegisterQueue<T, kPlaces> (&queues)[kQueriesPerThread]) {
  T distances[kQueriesPerThread][kRowsAtOnce] = {};
#pragma unroll
  for (int chunk = 0; chunk < kChunks; ++chunk) {
#pragma unroll
    for (int r = 0; r < kRowsAtOnce; ++r) {
      const Chunk<T> row = rows[r][chunk];
#pragma unroll
      for (int q = 0; q < kQueriesPerThread; ++q) {
        distances[q][r] = add_squared_differences(distances[q][r], points[q][chunk], row);
      }
    }
  }
  bool full = false;
#pragma unroll
  for (int q = 0; q < kQueriesPerThread; ++q) {
#pragma unroll
    for (int r = 0; r < kRowsAtOnce; ++r) queues[q].note(distances[q][r], first_row + r);
    full |= queues[q].nearly_full();
  }
  if (__any_sync(cuda::kAllLanes, full)) {
#pragma unroll
    for (auto& queue : queues) queue.insert_notes();
  }
}

/// For dim up to kDim and k up to kPlaces.
template <class T, int kDim, int kPlaces>
__global__ void __launch_bounds__(kRegisterThreads) search_in_registers(const Job<T> job) {
  const std::int64_t size = job.batch.size();
  if (job.planner.method(size) != Method::registers) return;
  using Shared = RegisterShared<T, kDim>;
  Shared& shared = *shared_memory<Shared>();
  const int dim = job.sizes.dim;
  const unsigned train_size = job.sizes.train_size;

  for (std::int64_t first = std::int64_t{blockIdx.x} * kRegisterQueries; first < size;
       first += std::int64_t{gridDim.x} * kRegisterQueries) {
    const auto index_of = [&](int q) { return first + q * kRegisterThreads + threadIdx.x; };
    Chunk<T> points[kQueriesPerThread][Shared::kChunks];
    RegisterQueue<T, kPlaces> queues[kQueriesPerThread];
#pragma unroll
    for (int q = 0; q < kQueriesPerThread; ++q) {
      const T* point = job.data.queries + job.batch.query(min(index_of(q), size - 1)) * dim;
#pragma unroll
      for (int i = 0; i < kDim; ++i) {
        points[q][i / Chunk<T>::kSize].values[i % Chunk<T>::kSize] = padded(point, i, dim);
      }
      queues[q].reset(job.sizes.k, shared.notes[q][0]);
    }

    for (unsigned tile = 0; tile < train_size; tile += Shared::kRows) {
      const int rows = min(train_size - tile, Shared::kRows);
      __syncthreads();
      load_rows(shared, job.data.train + std::int64_t{tile} * dim, rows, dim);
      __syncthreads();
#pragma unroll 1
      for (int row = 0; row < rows; row += kRowsAtOnce) {
        note_rows(points, shared.rows + row, tile + row, queues);
      }
    }

#pragma unroll
    for (int q = 0; q < kQueriesPerThread; ++q) {
      queues[q].insert_notes();
      if (index_of(q) < size) {
        queues[q].write_answer(job.data, job.batch.query(index_of(q)), job.sizes.k);
      }
    }
  }
}

}  // namespace bench::knn::exact
