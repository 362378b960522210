#include "kernels/search/cpu/cells.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bench::search::cpu {
namespace {

constexpr std::int64_t kMostCells = 128;
constexpr std::int64_t kSampleRows = 512;
/// Groups are far apart if their squared gaps are this many times their squared widths.
constexpr int kApart = 16;
/// Covers the rounding of distances, at any dim that can be encoded.
constexpr double kMargin = 1 + 1.0 / 32;
/// Measuring more than this share of all pairs costs more than another filter.
constexpr double kMostOpenPairs = 1.0 / 8;
/// Queries that are concluded together.
constexpr std::int64_t kBatch = 64;

template <class T>
constexpr T kNoDistance = std::numeric_limits<T>::infinity();

}  // namespace

// Each new centre is the sampled row that is farthest from those before. Once every group has one,
// that distance drops from the gap between two groups to the width of one.
template <class T>
std::unique_ptr<Cells<T>> Cells<T>::find(const Points<T>& rows, const Sizes& sizes,
                                         std::int64_t most, int threads) {
  std::vector<Neighbor<T>> sample;
  const std::int64_t taken = std::min(sizes.rows, kSampleRows);
  for (std::int64_t i = 0; i < taken; ++i) {
    const std::int64_t row = i * sizes.rows / taken;
    if (!rows.is_absent(row)) sample.push_back({kNoDistance<T>, row});
  }
  most = std::min({most, kMostCells, std::ssize(sample) / 4});

  const auto distance = choose_exact<T>().distance;
  std::vector<T> centres;
  std::int64_t groups = 0;
  Neighbor<T> next = sample.empty() ? Neighbor<T>() : sample.front();
  for (std::int64_t count = 1; count <= most && next.distance > 0; ++count) {
    centres.insert(centres.end(), rows[next.row], rows[next.row + 1]);
    for (Neighbor<T>& one : sample) {
      one.distance =
          std::min(one.distance, distance(rows[one.row], rows[next.row], rows.dim, false));
    }
    const T gap = next.distance;
    next = *std::max_element(sample.begin(), sample.end());
    if (count > 1 && next.distance < gap / kApart) groups = count;
  }
  if (groups == 0) return nullptr;
  centres.resize(groups * rows.dim);
  return std::make_unique<Cells>(rows, sizes, std::move(centres), threads);
}

template <class T>
Cells<T>::Cells(const Points<T>& rows, const Sizes& sizes, std::vector<T> centres, int threads)
    : dim_(sizes.dim),
      threads_(threads),
      centres_(std::move(centres)),
      row_homes_(homes_of(rows, sizes.rows)),
      cells_(row_homes_.members.size()) {
  for (std::int64_t own = 0; own < std::ssize(cells_); ++own) {
    Cell& cell = cells_[own];
    for (std::int64_t other = 0; other < std::ssize(cells_); ++other) {
      const T gap = exact_.distance(&centres_[own * dim_], &centres_[other * dim_], dim_, false);
      if (other != own) cell.others.push_back({std::sqrt(gap), other});
    }
    std::sort(cell.others.begin(), cell.others.end());

    const std::vector<std::int64_t>& members = row_homes_.members[own];
    if (members.empty()) continue;
    cell.values = gather(rows, members);
    cell.search = std::make_unique<NearestSearch<T>>(
        Sizes{.rows = std::ssize(members), .dim = dim_, .pairs = sizes.pairs},
        Plan{.threads = threads, .may_use_cells = false});
    cell.search->build({cell.values.data(), dim_});
  }
}

template <class T>
typename Cells<T>::Homes Cells<T>::homes_of(const Points<T>& points, std::int64_t count) const {
  const std::int64_t cells = std::ssize(centres_) / dim_;
  Homes homes{std::vector<std::int64_t>(count), std::vector<T>(count),
              std::vector<std::vector<std::int64_t>>(cells)};
  NearestSearch<T> search({.rows = cells, .dim = dim_},
                          {.threads = threads_, .may_use_cells = false});
  const Points<T> centres = {centres_.data(), dim_};
  search.build(centres);
  search.reserve(count, 1);
  search.run({centres, points, homes.cells.data(), homes.distances.data(), [](Range) {}});
  for (std::int64_t point = 0; point < count; ++point) {
    if (homes.cells[point] != kNoRow) homes.members[homes.cells[point]].push_back(point);
  }
  return homes;
}

template <class T>
bench::cpu::Buffer<T> Cells<T>::gather(const Points<T>& points,
                                       std::span<const std::int64_t> chosen) const {
  bench::cpu::Buffer<T> values(std::ssize(chosen) * dim_);
#pragma omp parallel for num_threads(threads_)
  for (std::int64_t i = 0; i < std::ssize(chosen); ++i) {
    std::copy_n(points[chosen[i]], dim_, &values[i * dim_]);
  }
  return values;
}

template <class T>
bool Cells<T>::run(const Task<T>& given, const Sizes& sizes) {
  const std::int64_t k = sizes.k;
  const bench::cpu::Buffer<T> unasked(given.distances == nullptr ? sizes.queries * k : 0);
  Task<T> task = given;
  if (task.distances == nullptr) task.distances = unasked.data();
  std::fill_n(task.neighbors, sizes.queries * k, kNoRow);
  std::fill_n(task.distances, sizes.queries * k, kNoDistance<T>);

  const Homes of_queries =
      sizes.pairs == Pairs::all ? homes_of(task.queries, sizes.queries) : Homes();
  const Homes& homes = sizes.pairs == Pairs::all ? of_queries : row_homes_;
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    search_cell(cell, homes.members[cell], task, sizes);
  }

  const auto open_to = [&](std::int64_t query) {
    return open_cells(homes, query, task.distances[query * k + k - 1]);
  };
  double open_pairs = 0;
#pragma omp parallel for num_threads(threads_) reduction(+ : open_pairs)
  for (std::int64_t query = 0; query < sizes.queries; ++query) {
    for (const auto& other : open_to(query)) open_pairs += row_homes_.members[other.row].size();
  }
  if (open_pairs > kMostOpenPairs * sizes.rows * sizes.queries) return false;

#pragma omp parallel for num_threads(threads_) schedule(dynamic)
  for (std::int64_t first = 0; first < sizes.queries; first += kBatch) {
    const Range batch = {first, std::min(kBatch, sizes.queries - first)};
    for (std::int64_t query = first; query < batch.end(); ++query) {
      measure_cells(open_to(query), query, task, sizes);
    }
    task.on_found(batch);
  }
  return true;
}

template <class T>
void Cells<T>::search_cell(std::size_t cell, std::span<const std::int64_t> queries,
                           const Task<T>& task, const Sizes& sizes) {
  const auto& [values, search, others] = cells_[cell];
  if (!search || queries.empty()) return;
  const std::vector<std::int64_t>& rows = row_homes_.members[cell];
  const std::int64_t k = sizes.k;
  const bench::cpu::Buffer<T> points =
      sizes.pairs == Pairs::all ? gather(task.queries, queries) : values;
  const bench::cpu::Buffer<std::int64_t> found(std::ssize(queries) * k);
  const bench::cpu::Buffer<T> distances(found.size());
  const auto hand_out = [&](Range range) {
    for (std::int64_t i = range.first; i < range.end(); ++i) {
      for (std::int64_t rank = 0; rank < k && found[i * k + rank] != kNoRow; ++rank) {
        task.neighbors[queries[i] * k + rank] = rows[found[i * k + rank]];
        task.distances[queries[i] * k + rank] = distances[i * k + rank];
      }
    }
  };
  search->reserve(std::ssize(queries), k);
  search->run(
      {{values.data(), dim_}, {points.data(), dim_}, found.data(), distances.data(), hand_out});
  search->release_scratch();
}

// A row x of the cell at c' is no nearer to the query's centre c than to c'. So
// |c - c'| <= 2 |x - c| <= 2 (|x - q| + |q - c|), and x can win only where that leaves room.
template <class T>
std::span<const Neighbor<double>> Cells<T>::open_cells(const Homes& homes, std::int64_t query,
                                                       T worst) const {
  if (homes.cells[query] == kNoRow) return {};
  const double underflow = static_cast<double>(dim_) * std::numeric_limits<T>::min();
  const double reach =
      2 * kMargin * (std::sqrt(worst + underflow) + std::sqrt(homes.distances[query] + underflow));
  const std::vector<Neighbor<double>>& others = cells_[homes.cells[query]].others;
  return {others.begin(), std::ranges::upper_bound(others, reach, {}, &Neighbor<double>::distance)};
}

template <class T>
void Cells<T>::measure_cells(std::span<const Neighbor<double>> cells, std::int64_t query,
                             const Task<T>& task, const Sizes& sizes) const {
  const std::span neighbors(task.neighbors + query * sizes.k, sizes.k);
  T* const distances = task.distances + query * sizes.k;
  for (const auto& cell : cells) {
    for (const std::int64_t row : row_homes_.members[cell.row]) {
      if (sizes.pairs == Pairs::earlier && row >= query) break;
      const Neighbor<T> offered = {
          exact_.distance(task.queries[query], task.rows[row], dim_, false), row};
      std::int64_t place = sizes.k;
      for (; place > 0 && offered < Neighbor<T>{distances[place - 1], neighbors[place - 1]};
           --place) {
        if (place == sizes.k) continue;
        distances[place] = distances[place - 1];
        neighbors[place] = neighbors[place - 1];
      }
      if (place == sizes.k) continue;
      distances[place] = offered.distance;
      neighbors[place] = row;
    }
  }
}

template class Cells<float>;
template class Cells<double>;

}  // namespace bench::search::cpu
