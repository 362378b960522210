// A short corpus or a large k: every pair's measure is written to a table, and each query then
// selects from its line. The queues of brute force pay only once most rows are too far to enter.

#include <algorithm>
#include <cmath>

#include "kernels/cuda/launch_limit.hpp"
#include "kernels/search/cuda/costs.hpp"
#include "kernels/search/cuda/path.cuh"
#include "kernels/search/cuda/radix_select/select.cuh"

namespace bench::search::gpu {
namespace table {
namespace {

using SmallBlock = cuda::Team<128>;
using LargeBlock = cuda::Team<1024>;

/// Of one query, in small tiles, with ties that take the select through every digit.
template <class T>
cuda::Effort effort_per_query(const SearchShape& shape) {
  const double rows = shape.rows;
  const double columns = round_up(shape.dim, 128);
  const double comparisons = cuda::comparisons_to_sort(shape.k + kSpareRows);
  return {.instructions = rows * (4 * columns + 600) + 16 * comparisons + 100'000,
          .f64_instructions = sizeof(T) == 8 ? rows * (2 * columns + 160) : 0,
          .bytes = rows * sizeof(T) * (shape.dim / 2.0 + 12)};
}

template <class T>
std::int64_t fitting_queries(const SearchShape& shape) {
  return std::min(shape.queries, kRadixTableBytes / (shape.rows * std::int64_t{sizeof(T)}));
}

/// Small blocks come many to a multiprocessor, so they need many queries or little to do.
bool wants_large_blocks(const SearchShape& shape, std::int64_t queries) {
  const std::int64_t work = shape.rows * shape.value_bytes / 4 + 16 * shape.k;
  const int processors = cuda::properties().multiProcessorCount;
  return work > std::max<std::int64_t>(512, 2048 * queries / processors) &&
         queries < 4 * processors;
}

/// With the root of rows / k, a part is as long as the shortlist of all parts.
int parts_per_line(const SearchShape& shape, std::int64_t queries) {
  constexpr std::int64_t kLongestWholeLine = 32'768;
  if (shape.rows <= kLongestWholeLine) return 1;
  const auto balanced = static_cast<std::int64_t>(std::sqrt(shape.rows / shape.k));
  const std::int64_t filling = 2 * cuda::properties().multiProcessorCount / queries;
  return static_cast<int>(std::clamp<std::int64_t>(filling, 1, balanced));
}

template <bool kProducts, class T>
void measure(TableTile tile, const Table<T>& table, cudaStream_t stream) {
  const auto launch = [&](auto kernel, auto count_tiles, int threads = kThreads) {
    const cuda::Grid grid(count_tiles(table.query_count, table.row_count), threads);
    cuda::launch(kernel, grid, stream, table);
  };
  switch (tile) {
    case TableTile::small:
      return launch(measure_small_tiles<kProducts, T>, SmallTile::count,
                    table.query_count > kWarpSide ? 2 * kThreads : kThreads);
    case TableTile::medium:
      return launch(measure_shared_tiles<2, kProducts, T>, SharedTile<2>::count);
    case TableTile::large:
      return launch(measure_shared_tiles<8, kProducts, T>, SharedTile<8>::count);
  }
}

template <class T>
class RadixSelect final : public Path<T> {
 public:
  explicit RadixSelect(const Setting<T>& setting)
      : shape_(setting.shape),
        batch_size_(cuda::items_per_launch(setting.max_launch_ms, fitting_queries<T>(shape_),
                                           effort_per_query<T>(shape_))),
        lines_{setting.scratch.template take<T>(batch_size_ * shape_.rows),
               static_cast<int>(shape_.rows)},
        lists_{nullptr, parts_per_line(shape_, batch_size_), static_cast<int>(shape_.k)} {
    if (lists_.parts == 1) return;
    lists_.entries =
        setting.scratch.template take<Entry<T>>(batch_size_ * lists_.parts * lists_.places());
  }

  void run(const Search<T>& search, QueryList /*leftovers*/, cudaStream_t stream) const override {
    cuda::for_each_launch(shape_.queries, batch_size_, [&](std::int64_t first, int count) {
      const Table<T> table{search,           first, lines_.measures,
                           lines_.row_count, count, search.rows.dim};
      if (search.metric == Metric::euclidean) {
        measure<false>(tile_, table, stream);
      } else {
        measure<true>(tile_, table, stream);
      }
      if (lists_.parts > 1) {
        cuda::launch(make_shortlists<LargeBlock, T>,
                     cuda::Grid(count * lists_.parts, LargeBlock::kSize), stream, lines_, lists_);
        select<LargeBlock>(lists_, table, stream);
      } else if (wants_large_blocks(shape_, count)) {
        select<LargeBlock>(lines_, table, stream);
      } else {
        select<SmallBlock>(lines_, table, stream);
      }
    });
  }

 private:
  template <class Team, class Source>
  static void select(const Source& source, const Table<T>& table, cudaStream_t stream) {
    cuda::launch(select_nearest<Team, T, Source>, cuda::Grid(table.query_count, Team::kSize),
                 stream, source, table.search, table.first_query);
  }

  SearchShape shape_;
  std::int64_t batch_size_;
  TableTile tile_ = table_tile(shape_, batch_size_);
  Lines<T> lines_;
  Shortlists<T> lists_;
};

}  // namespace
}  // namespace table

template <class T>
std::unique_ptr<Path<T>> plan_radix_select(const Setting<T>& setting) {
  return std::make_unique<table::RadixSelect<T>>(setting);
}

template std::unique_ptr<Path<float>> plan_radix_select(const Setting<float>&);
template std::unique_ptr<Path<double>> plan_radix_select(const Setting<double>&);

}  // namespace bench::search::gpu
