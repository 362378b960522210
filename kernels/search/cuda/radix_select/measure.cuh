// Ways to fill a table with the measure of every pair. Each sums every pair in the same order,
// so copies of a row tie exactly.
#pragma once

#include "kernels/cuda/warp.cuh"
#include "kernels/math.hpp"
#include "kernels/search/cuda/search.cuh"

namespace bench::search::gpu::table {

inline constexpr int kThreads = 128;

/// The measures of every row for a batch of queries.
template <class T>
struct Table {
  Search<T> search;
  std::int64_t first_query;
  T* measures;
  int row_count;
  int query_count;
  int dim;

  // The last point stands in for those past it, whose sums `store` drops.
  __device__ const T* row(int i) const { return search.rows.row(min(i, row_count - 1)); }
  __device__ const T* query(int i) const {
    return search.queries.row(first_query + min(i, query_count - 1));
  }
  __device__ void store(int query, int row, T sum) const {
    if (query >= query_count || row >= row_count) return;
    measures[query * row_count + row] = search.measure_of(sum, row);
  }
};

/// The part of the table that one block fills.
template <int kQueryCount, int kRowCount>
struct Tile {
  static constexpr int kQueries = kQueryCount;
  static constexpr int kRows = kRowCount;

  int first_query;
  int first_row;

  static int count(int queries, int rows) {
    return ceil_div(queries, kQueries) * ceil_div(rows, kRows);
  }
  /// Blocks go along the shorter side first, so that the longer one is read from memory only once.
  __device__ static Tile of_block(int queries, int rows) {
    const int block = blockIdx.x;
    if (queries < rows) {
      const int down = ceil_div(queries, +kQueries);
      return {block % down * kQueries, block / down * kRows};
    }
    const int across = ceil_div(rows, +kRows);
    return {block / across * kQueries, block % across * kRows};
  }
};

/// In a SmallTile, each warp takes so many queries and as many rows.
inline constexpr int kWarpSide = 4;
using SmallTile = Tile<2 * kWarpSide, 4 * kWarpSide>;
/// Of a block whose threads take `kSide` queries and as many rows each.
template <int kSide>
using SharedTile = Tile<8 * kSide, 16 * kSide>;

/// A warp's lanes share out the columns, which spreads even one query over the device. Each
/// kThreads threads take the tile's rows for kWarpSide of its queries.
template <bool kProducts, class T>
__global__ void __launch_bounds__(2 * kThreads, 2) measure_small_tiles(const Table<T> table) {
  cuda::wait_for_previous_launch();
  constexpr int kSide = kWarpSide;
  constexpr int kLoadsAtOnce = 4;
  const SmallTile tile = SmallTile::of_block(table.query_count, table.row_count);
  const int first_query = tile.first_query + threadIdx.x / kThreads * kSide;
  const int first_row = tile.first_row + threadIdx.x % kThreads / cuda::kWarpSize * kSide;
  if (first_query >= table.query_count) return;

  T sums[kSide][kSide] = {};
  for (int first = 0; first < table.dim; first += kLoadsAtOnce * cuda::kWarpSize) {
    T queries[kLoadsAtOnce][kSide];
    T rows[kLoadsAtOnce][kSide];
#pragma unroll
    for (int load = 0; load < kLoadsAtOnce; ++load) {
      const int column = first + load * cuda::kWarpSize + cuda::lane_index();
#pragma unroll
      for (int i = 0; i < kSide; ++i) {
        queries[load][i] = column < table.dim ? table.query(first_query + i)[column] : 0;
        rows[load][i] = column < table.dim ? table.row(first_row + i)[column] : 0;
      }
    }
#pragma unroll
    for (int load = 0; load < kLoadsAtOnce; ++load) {
#pragma unroll
      for (int pair = 0; pair < kSide * kSide; ++pair) {
        T& sum = sums[pair / kSide][pair % kSide];
        sum = add_term(kProducts, sum, queries[load][pair / kSide], rows[load][pair % kSide]);
      }
    }
  }

  T own = 0;
#pragma unroll
  for (int pair = 0; pair < kSide * kSide; ++pair) {
    const T sum = cuda::warp_sum(sums[pair / kSide][pair % kSide]);
    if (pair == cuda::lane_index()) own = sum;
  }
  if (const int pair = cuda::lane_index(); pair < kSide * kSide) {
    table.store(first_query + pair / kSide, first_row + pair % kSide, own);
  }
}

/// Some columns of a tile's points, in shared memory. Fewer points leave room for more columns.
template <int kSide, class T>
struct Strip {
  using Tile = SharedTile<kSide>;
  static constexpr int kChunks = 32 / kSide;
  static constexpr int kColumns = kChunks * Chunk<T>::kSize;

  // An odd stride puts neighbouring points in different banks.
  Chunk<T> queries[Tile::kQueries][kChunks + 1];
  Chunk<T> rows[Tile::kRows][kChunks + 1];

  __device__ void start_copy(const Table<T>& table, Tile tile, int first_column) {
    constexpr int kLinesAtOnce = kThreads / kChunks;
    const int chunk = threadIdx.x % kChunks;
    const int column = first_column + chunk * Chunk<T>::kSize;
    if (column < table.dim) {
#pragma unroll
      for (int first = 0; first < Tile::kRows; first += kLinesAtOnce) {
        const int line = first + threadIdx.x / kChunks;
        copy_chunk(rows[line][chunk], table.row(tile.first_row + line), column, table.dim);
        if (first < Tile::kQueries) {
          copy_chunk(queries[line][chunk], table.query(tile.first_query + line), column, table.dim);
        }
      }
    }
    __pipeline_commit();
  }
};

/// With a side of 8, nearly all instructions are arithmetic. With 2, there are 16 times the tiles.
template <int kSide, bool kProducts, class T>
__global__ void __launch_bounds__(kThreads, sizeof(T) == 4 ? 3 : 2)
    measure_shared_tiles(const Table<T> table) {
  cuda::wait_for_previous_launch();
  using Tile = SharedTile<kSide>;
  using Strip = table::Strip<kSide, T>;
  constexpr int kRowStep = Tile::kRows / kSide;
  constexpr int kQueryStep = Tile::kQueries / kSide;
  static_assert(kRowStep * kQueryStep == kThreads);
  __shared__ Strip strips[2];
  const Tile tile = Tile::of_block(table.query_count, table.row_count);
  const int own_row = threadIdx.x % kRowStep;
  const int own_query = threadIdx.x / kRowStep;

  T sums[kSide][kSide] = {};
  strips[0].start_copy(table, tile, 0);
  for (int column = 0, current = 0; column < table.dim; column += Strip::kColumns, current ^= 1) {
    __pipeline_wait_prior(0);
    __syncthreads();
    strips[current ^ 1].start_copy(table, tile, column + Strip::kColumns);
    const Strip& strip = strips[current];
    const int chunks = min(ceil_div(table.dim - column, +Chunk<T>::kSize), Strip::kChunks);
#pragma unroll(16 / kSide)
    for (int chunk = 0; chunk < chunks; ++chunk) {
      Chunk<T> rows[kSide];
#pragma unroll
      for (int r = 0; r < kSide; ++r) rows[r] = strip.rows[own_row + r * kRowStep][chunk];
#pragma unroll
      for (int q = 0; q < kSide; ++q) {
        const Chunk<T> query = strip.queries[own_query + q * kQueryStep][chunk];
#pragma unroll
        for (int r = 0; r < kSide; ++r) {
          sums[q][r] = add_terms(kProducts, sums[q][r], query, rows[r]);
        }
      }
    }
  }

#pragma unroll
  for (int q = 0; q < kSide; ++q) {
#pragma unroll
    for (int r = 0; r < kSide; ++r) {
      table.store(tile.first_query + own_query + q * kQueryStep,
                  tile.first_row + own_row + r * kRowStep, sums[q][r]);
    }
  }
}

}  // namespace bench::search::gpu::table
