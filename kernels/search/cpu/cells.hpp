// Rows that lie in groups far apart defeat a filter, whose error grows with the distance from its
// one centre. Here each group is a cell with a search, and so a centre, of its own. A query looks
// in its own cell, and measures only those others that the triangle inequality cannot rule out.
#pragma once

#include <memory>
#include <vector>

#include "kernels/search/cpu/nearest.hpp"

namespace bench::search::cpu {

/// Not for Sizes::by_product.
template <class T>
class Cells {
 public:
  /// Null unless a sample of the rows falls into at most `most` such groups.
  static std::unique_ptr<Cells> find(const Points<T>& rows, const Sizes& sizes, std::int64_t most,
                                     int threads);

  /// `centres` is [cell][dim].
  Cells(const Points<T>& rows, const Sizes& sizes, std::vector<T> centres, int threads);

  /// False if it gave up, because the queries' own cells left too much open.
  bool run(const Task<T>& task, const Sizes& sizes);

 private:
  /// Each point's nearest centre, or kNoRow if it is absent.
  struct Homes {
    std::vector<std::int64_t> cells;
    std::vector<T> distances;
    /// By cell, in rising order.
    std::vector<std::vector<std::int64_t>> members;
  };
  struct Cell {
    bench::cpu::Buffer<T> values;
    std::unique_ptr<NearestSearch<T>> search;
    /// The other cells, each with the plain distance between the two centres, nearest first.
    std::vector<Neighbor<double>> others;
  };

  Homes homes_of(const Points<T>& points, std::int64_t count) const;
  bench::cpu::Buffer<T> gather(const Points<T>& points, std::span<const std::int64_t> chosen) const;
  void search_cell(std::size_t cell, std::span<const std::int64_t> queries, const Task<T>& task,
                   const Sizes& sizes);
  std::span<const Neighbor<double>> open_cells(const Homes& homes, std::int64_t query,
                                               T worst) const;
  void measure_cells(std::span<const Neighbor<double>> cells, std::int64_t query,
                     const Task<T>& task, const Sizes& sizes) const;

  std::int64_t dim_;
  int threads_;
  Exact<T> exact_ = choose_exact<T>();
  std::vector<T> centres_;
  Homes row_homes_;
  std::vector<Cell> cells_;
};

}  // namespace bench::search::cpu
