#include "workloads/knn/cuda_table.hpp"

#include <algorithm>

#include "frameworks/cuda/launch_limit.hpp"
#include "workloads/knn/table/measure.cuh"
#include "workloads/knn/table/select.cuh"
#include "workloads/search/filter_plan.hpp"

namespace bench::knn {
namespace table {
namespace {

constexpr std::int64_t kMaxRows = 4096;
constexpr std::int64_t kMaxDim = 8192;
constexpr std::int64_t kMostBytes = 128'000'000;
static_assert(kMaxRows <= 1 << kRowBits);

/// Of one query, in small tiles, with ties that take the select through every digit.
template <class T>
cuda::Effort effort_per_query(const Sizes& sizes) {
  const double rows = sizes.train_size;
  const double columns = round_up(sizes.dim, 128);
  const double finalists = sizes.k + kSpareRows;
  return {.instructions = rows * (4 * columns + 600) + 16 * finalists * finalists + 100'000,
          .f64_instructions = sizeof(T) == 8 ? rows * (2 * columns + 160) : 0,
          .bytes = rows * sizeof(T) * (sizes.dim / 2.0 + 12)};
}

template <class T>
std::int64_t batch_size(const Sizes& sizes, double max_launch_ms) {
  const std::int64_t fitting = kMostBytes / (sizes.train_size * std::int64_t{sizeof(T)});
  return cuda::items_per_launch(max_launch_ms, std::min(sizes.query_size, fitting),
                                effort_per_query<T>(sizes));
}

template <class T>
void measure(const Table<T>& table, cudaStream_t stream) {
  const int large_tiles = LargeTile::count(table.query_count, table.row_count);
  // Short points would leave most lanes of a small tile without a column.
  if (table.dim < cuda::kWarpSize || 4 * large_tiles >= cuda::properties().multiProcessorCount) {
    measure_large_tiles<<<large_tiles, kThreads, 0, stream>>>(table);
  } else {
    const int small_tiles = SmallTile::count(table.query_count, table.row_count);
    measure_small_tiles<<<small_tiles, kThreads, 0, stream>>>(table);
  }
  cuda::check(cudaGetLastError(), "measuring distances");
}

}  // namespace
}  // namespace table

template <class T>
bool TableSearch<T>::suits(const Problem& problem) {
  const Sizes sizes = sizes_of(problem);
  // Fitted to an H100. Once the queries fill the device and the table outgrows L2, only long
  // queues cost more than it does.
  const bool few_queries =
      sizes.query_size <= std::min(16 * sizes.train_size, 12'000'000 / sizes.train_size);
  const bool pays =
      few_queries ? sizes.k > 16 || sizes.dim > 16 : sizes.k >= 32 && sizes.train_size >= 512;
  return sizes.train_size <= table::kMaxRows && sizes.dim <= table::kMaxDim &&
         sizes.k <= table::kMaxK && pays &&
         search::tensor_cores_of(problem.params) == search::TensorCores::automatic;
}

template <class T>
TableSearch<T>::TableSearch(const Problem& problem)
    : sizes_(sizes_of(problem)),
      batch_size_(table::batch_size<T>(sizes_, problem.max_launch_ms)),
      distances_(batch_size_ * sizes_.train_size) {}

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
    cuda::launch_overlapped<table::select_nearest<T>>(count, table::kThreads, stream, batch,
                                                      answers, static_cast<int>(sizes_.k));
  });
}

template class TableSearch<float>;
template class TableSearch<double>;

}  // namespace bench::knn
