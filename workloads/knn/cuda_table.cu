#include "workloads/knn/cuda_table.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/cuda/launch_limit.hpp"
#include "workloads/knn/table/measure.cuh"
#include "workloads/knn/table/select.cuh"
#include "workloads/search/filter_plan.hpp"

namespace bench::knn {
namespace table {
namespace {

using SmallBlock = cuda::Team<128>;
using LargeBlock = cuda::Team<1024>;

constexpr std::int64_t kMaxRows = 1 << kRowBits;
constexpr std::int64_t kMaxDim = 8192;
constexpr std::int64_t kMostBytes = 128'000'000;

/// Of one query, in small tiles, with ties that take the select through every digit.
template <class T>
cuda::Effort effort_per_query(const Sizes& sizes) {
  const double rows = sizes.train_size;
  const double columns = round_up(sizes.dim, 128);
  const double comparisons = cuda::comparisons_to_sort(sizes.k + kSpareRows);
  return {.instructions = rows * (4 * columns + 600) + 16 * comparisons + 100'000,
          .f64_instructions = sizeof(T) == 8 ? rows * (2 * columns + 160) : 0,
          .bytes = rows * sizeof(T) * (sizes.dim / 2.0 + 12)};
}

template <class T>
std::int64_t fitting_queries(const Sizes& sizes) {
  return std::min(sizes.query_size, kMostBytes / (sizes.train_size * std::int64_t{sizeof(T)}));
}

/// Small blocks come many to a multiprocessor, so they need many queries or little to do.
bool wants_large_blocks(const Sizes& sizes, std::int64_t queries) {
  return sizes.train_size + 16 * sizes.k > 8192 &&
         queries < 8 * cuda::properties().multiProcessorCount;
}

/// With the root of rows / k, a part is as long as the shortlist of all parts.
int parts_per_line(const Sizes& sizes, std::int64_t queries) {
  constexpr std::int64_t kLongestWholeLine = 32'768;
  if (sizes.train_size <= kLongestWholeLine) return 1;
  const auto balanced = static_cast<std::int64_t>(std::sqrt(sizes.train_size / sizes.k));
  const std::int64_t filling = 2 * cuda::properties().multiProcessorCount / queries;
  return static_cast<int>(std::clamp<std::int64_t>(filling, 1, balanced));
}

template <class T>
void measure(const Table<T>& table, cudaStream_t stream) {
  const int large_tiles = LargeTile::count(table.query_count, table.row_count);
  const bool fills_large_tiles = table.query_count > 2 * SmallTile::kQueries &&
                                 4 * large_tiles >= cuda::properties().multiProcessorCount;
  // Short points would leave most lanes of a small tile without a column.
  if (table.dim < cuda::kWarpSize || fills_large_tiles) {
    measure_large_tiles<<<large_tiles, kThreads, 0, stream>>>(table);
  } else {
    const int small_tiles = SmallTile::count(table.query_count, table.row_count);
    measure_small_tiles<<<small_tiles, kThreads, 0, stream>>>(table);
  }
  cuda::check(cudaGetLastError(), "measuring distances");
}

template <class Team, class T, class Source>
void select(const Source& source, int queries, const Data<T>& answers, int k, cudaStream_t stream) {
  cuda::launch_overlapped<select_nearest<Team, T, Source>>(queries, Team::kSize, stream, source,
                                                           answers, k);
}

/// Fitted to an H100.
bool pays(const Sizes& sizes) {
  if (sizes.k > 256) return true;
  // In a long training set few rows enter a short queue.
  if (sizes.train_size > 4096) return sizes.k > 128;
  // Once the queries fill the device and the table outgrows L2, only long queues cost more.
  const bool few_queries =
      sizes.query_size <= std::min(16 * sizes.train_size, 12'000'000 / sizes.train_size);
  if (few_queries) return sizes.k > 16 || sizes.dim > 16;
  return sizes.k >= 32 && sizes.train_size >= 512;
}

}  // namespace
}  // namespace table

template <class T>
bool TableSearch<T>::suits(const Problem& problem) {
  const Sizes sizes = sizes_of(problem);
  // Smaller batches would leave the tiles part empty.
  const std::int64_t least_batch =
      std::min<std::int64_t>(sizes.query_size, table::LargeTile::kQueries);
  return sizes.train_size <= table::kMaxRows && sizes.dim <= table::kMaxDim &&
         sizes.k <= table::kMaxK && table::fitting_queries<T>(sizes) >= least_batch &&
         table::pays(sizes) &&
         search::tensor_cores_of(problem.params) == search::TensorCores::automatic;
}

template <class T>
TableSearch<T>::TableSearch(const Problem& problem)
    : sizes_(sizes_of(problem)),
      batch_size_(cuda::items_per_launch(problem.max_launch_ms, table::fitting_queries<T>(sizes_),
                                         table::effort_per_query<T>(sizes_))),
      parts_(table::parts_per_line(sizes_, batch_size_)),
      distances_(batch_size_ * sizes_.train_size),
      shortlists_(parts_ > 1 ? batch_size_ * parts_ * (sizes_.k + table::kSpareRows) : 0) {}

template <class T>
void TableSearch<T>::run(const Data<T>& data, cudaStream_t stream) const {
  cuda::for_each_launch(sizes_.query_size, batch_size_, [&](std::int64_t first, int count) {
    const table::Table<T> batch{.train = data.train,
                                .queries = data.queries + first * sizes_.dim,
                                .distances = distances_.data(),
                                .row_count = static_cast<int>(sizes_.train_size),
                                .query_count = count,
                                .dim = static_cast<int>(sizes_.dim)};
    Data<T> answers = data;
    answers.neighbors += first * sizes_.k;
    answers.predictions += first;
    table::measure(batch, stream);
    select(count, answers, stream);
  });
}

template <class T>
void TableSearch<T>::select(int queries, const Data<T>& answers, cudaStream_t stream) const {
  using table::LargeBlock;
  const int k = static_cast<int>(sizes_.k);
  const table::Lines<T> lines{distances_.data(), static_cast<int>(sizes_.train_size)};
  if (parts_ > 1) {
    const table::Shortlists<T> lists{shortlists_.data(), parts_, k};
    cuda::launch_overlapped<table::make_shortlists<LargeBlock, T>>(
        queries * parts_, LargeBlock::kSize, stream, lines, lists);
    table::select<LargeBlock>(lists, queries, answers, k, stream);
  } else if (table::wants_large_blocks(sizes_, queries)) {
    table::select<LargeBlock>(lines, queries, answers, k, stream);
  } else {
    table::select<table::SmallBlock>(lines, queries, answers, k, stream);
  }
}

template class TableSearch<float>;
template class TableSearch<double>;

}  // namespace bench::knn
