#pragma once

// The search for many short queries and a small k. A thread keeps a few queries and their queues in
// registers, and all threads read the same training row from shared memory.
//
// Some lane of a warp has a new neighbour at nearly every other row, and the rest would wait while
// it inserts. So rows are first screened, 32 at a time and without a branch, and then all lanes
// together measure and insert the few that each has left.

#include <cstdint>

#include "workloads/knn/cuda_vote.cuh"
#include "workloads/knn/exact/job.cuh"
#include "workloads/knn/exact/screen.cuh"

namespace bench::knn::exact {

inline constexpr int kRegisterThreads = 128;
inline constexpr int kScreenedRows = Chunk<float>::kSize;

template <class T>
inline constexpr int kQueriesPerThread = sizeof(T) == 4 ? 3 : 2;
template <class T>
inline constexpr int kRegisterQueries = kRegisterThreads * kQueriesPerThread<T>;

/// The block's shared memory. All points in it are padded with zeros to kDim.
template <class T, int kDim>
struct RegisterTile {
  static constexpr int kRows = kRegisterThreads;
  static constexpr int kColumns = kDim;
  static constexpr int kChunks = kDim / Chunk<T>::kSize;

  /// Any point near the data will do, and this is its first row.
  Chunk<T> centre[kChunks];
  // An odd stride puts neighbouring rows in different banks.
  Chunk<T> rows[kRows][kChunks | 1];
  Chunk<float> centred[Screened<kDim>::kChunks][kRows];
  Chunk<float> norms[kRows / Chunk<float>::kSize];
  /// Only the few rows that pass the screen need these, so they do not earn registers.
  Chunk<T> queries[kQueriesPerThread<T>][kChunks][kRegisterThreads];

  __device__ void load(const T* train, int count, int dim) {
    const int column = threadIdx.x % kDim;
    __syncthreads();
#pragma unroll
    for (int pass = 0; pass < kDim; ++pass) {
      const int row = pass * (kRows / kDim) + threadIdx.x / kDim;
      value_at(rows[row], column) = row < count && column < dim ? train[row * dim + column] : T{0};
    }
    __syncthreads();
    const auto screened = Screened<kDim>::of(rows[threadIdx.x], centre);
#pragma unroll
    for (int i = 0; i < screened.kChunks; ++i) centred[i][threadIdx.x] = screened.centred[i];
    value_at(norms, threadIdx.x) = screened.norm;
    __syncthreads();
  }
};

/// One query and its nearest rows. They fill the last k places, so that the worst is always in the
/// same register; nothing is nearer than the zeros before them.
template <class T, int kDim, int kPlaces>
class RegisterQuery {
  using Tile = RegisterTile<T, kDim>;

 public:
  Screen<kDim> screen;

  /// `slot` says which of the thread's queries this is.
  __device__ void start(Tile& tile, int slot, const T* query, int dim, int k) {
    slot_ = slot;
    Chunk<T> point[Tile::kChunks];
#pragma unroll
    for (int i = 0; i < kDim; ++i) value_at(point, i) = i < dim ? query[i] : T{0};
#pragma unroll
    for (int i = 0; i < kPlaces; ++i) sorted_[i] = {i < kPlaces - k ? 0 : kInfiniteKey<T>, 0};
#pragma unroll
    for (int i = 0; i < Tile::kChunks; ++i) tile.queries[slot][i][threadIdx.x] = point[i];
    screen.aim(point, tile.centre);
    screen.set_reach(distance_of(sorted_[kPlaces - 1].key));
  }

  /// The highest bit of `rows` is the tile's row `first`. They go in rising order, so ties go to
  /// the lowest.
  __device__ void measure(const Tile& tile, unsigned tile_start, int first, unsigned rows) {
    if (rows == 0) return;
    Chunk<T> point[Tile::kChunks];
#pragma unroll
    for (int i = 0; i < Tile::kChunks; ++i) point[i] = tile.queries[slot_][i][threadIdx.x];
    while (rows != 0) {
      const int row = first + __clz(rows);
      rows ^= 0x80000000U >> __clz(rows);
      T distance = 0;
#pragma unroll
      for (int i = 0; i < Tile::kChunks; ++i) {
        const Chunk<T> chunk = tile.rows[row][i];
        distance = add_squared_differences(distance, point[i], chunk);
      }
      insert({key_of(distance), tile_start + row});
    }
    screen.set_reach(distance_of(sorted_[kPlaces - 1].key));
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
  __device__ void insert(Candidate<T> candidate) {
    bool nearer[kPlaces];
#pragma unroll
    for (int i = 0; i < kPlaces; ++i) {
      nearer[i] = distance_of(candidate.key) < distance_of(sorted_[i].key);
    }
#pragma unroll
    for (int i = kPlaces - 1; i >= 0; --i) {
      if (nearer[i]) sorted_[i] = candidate;
      if (i > 0 && nearer[i - 1]) sorted_[i] = sorted_[i - 1];
    }
  }

  int slot_;
  Candidate<T> sorted_[kPlaces];
};

/// Screens kScreenedRows rows of the tile, from `first`, for each query.
template <class Tile, class Query, int kQueries>
__device__ void screen_rows(const Tile& tile, int first, const Query (&queries)[kQueries],
                            unsigned (&ruled_out)[kQueries]) {
  Chunk<float> scores[kQueries];
#pragma unroll
  for (Chunk<float>& of_query : scores) of_query = tile.norms[first / kScreenedRows];
#pragma unroll
  for (int column = 0; column < Tile::kColumns; ++column) {
#pragma unroll
    for (int r = 0; r < kScreenedRows; ++r) {
      const Chunk<float> chunk = tile.centred[column / Chunk<float>::kSize][first + r];
      const float value = chunk.values[column % Chunk<float>::kSize];
#pragma unroll
      for (int q = 0; q < kQueries; ++q) {
        scores[q].values[r] = queries[q].screen.add_to_score(scores[q].values[r], column, value);
      }
    }
  }
#pragma unroll
  for (int q = 0; q < kQueries; ++q) {
#pragma unroll
    for (const float score : scores[q].values) {
      ruled_out[q] = queries[q].screen.shift_in_verdict(ruled_out[q], score);
    }
  }
}

template <class Tile, class Query, int kQueries>
__device__ void search_tile(const Tile& tile, unsigned tile_start, int rows,
                            Query (&queries)[kQueries]) {
  // A bit of a word for each.
  constexpr int kRun = 32;
#pragma unroll 1
  for (int first = 0; first < rows; first += kRun) {
    unsigned ruled_out[kQueries] = {};
#pragma unroll 1
    for (int offset = 0; offset < kRun; offset += kScreenedRows) {
      screen_rows(tile, first + offset, queries, ruled_out);
    }
    const unsigned past_end = rows - first < kRun ? ~0U >> (rows - first) : 0;
#pragma unroll
    for (int q = 0; q < kQueries; ++q) {
      queries[q].measure(tile, tile_start, first, ~(ruled_out[q] | past_end));
    }
  }
}

/// For dim up to kDim and k up to kPlaces.
template <class T, int kDim, int kPlaces>
__global__ void __launch_bounds__(kRegisterThreads, kPlaces <= 8 ? 3 : 2)
    search_in_registers(const Job<T> job) {
  const std::int64_t size = job.batch.size();
  if (job.planner.method(size) != Method::registers) return;
  auto& tile = *shared_memory<RegisterTile<T, kDim>>();
  const int dim = job.sizes.dim;
  const unsigned train_size = job.sizes.train_size;
  if (const int column = threadIdx.x; column < kDim) {
    value_at(tile.centre, column) = column < dim ? job.data.train[column] : T{0};
  }
  __syncthreads();

  for (std::int64_t first = std::int64_t{blockIdx.x} * kRegisterQueries<T>; first < size;
       first += std::int64_t{gridDim.x} * kRegisterQueries<T>) {
    const auto index_of = [&](int q) { return first + q * kRegisterThreads + threadIdx.x; };
    RegisterQuery<T, kDim, kPlaces> queries[kQueriesPerThread<T>];
#pragma unroll
    for (int q = 0; q < kQueriesPerThread<T>; ++q) {
      const std::int64_t query = job.batch.query(min(index_of(q), size - 1));
      queries[q].start(tile, q, job.data.queries + query * dim, dim, job.sizes.k);
    }

    for (unsigned start = 0; start < train_size; start += tile.kRows) {
      const int rows = min(train_size - start, tile.kRows);
      tile.load(job.data.train + std::int64_t{start} * dim, rows, dim);
      search_tile(tile, start, rows, queries);
    }

#pragma unroll
    for (int q = 0; q < kQueriesPerThread<T>; ++q) {
      if (index_of(q) < size) {
        queries[q].write_answer(job.data, job.batch.query(index_of(q)), job.sizes.k);
      }
    }
  }
}

}  // namespace bench::knn::exact
