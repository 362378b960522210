// The order in which workers visit the tiles of the score matrix.
//
// Rows are the points searched and columns are the queries. A run is some consecutive tiles down
// one column of tiles, and runs are dealt to the workers in turn. Consecutive runs cover the same
// rows across a band of columns, so that workers share their operands in L2.
#pragma once

#include <algorithm>

#include "kernels/search/cuda/tile_sizes.hpp"

namespace bench::search::gpu {

/// The work of one launch, counted in tiles.
struct Sweep {
  int first_row = 0;
  int end_row = 0;
  int columns = 0;
  int run = 1;
  int band = 1;
  /// Leaves out the tiles in which every row comes after every column.
  bool triangular = false;
};

class TileWalk {
 public:
  constexpr TileWalk(const Sweep& sweep, int worker, int workers)
      : sweep_(sweep), workers_(workers), run_start_(sweep.first_row), column_(first_column()) {
    skip_runs(worker);
  }

  constexpr bool done() const { return band_start_ >= sweep_.columns; }
  constexpr int row() const { return row_; }
  constexpr int column() const { return column_; }
  constexpr int tiles_into_run() const { return row_ - run_start_; }
  constexpr bool ends_run() const { return row_ + 1 == run_end_; }

  constexpr void next() {
    if (++row_ == run_end_) skip_runs(workers_);
  }

 private:
  constexpr int band_end() const { return std::min(band_start_ + sweep_.band, sweep_.columns); }

  constexpr int first_column() const {
    return sweep_.triangular ? std::clamp(run_start_, band_start_, band_end()) : band_start_;
  }

  constexpr void skip_runs(int runs) {
    column_ += runs;
    while (column_ >= band_end()) {
      const int beyond = column_ - band_end();
      run_start_ += sweep_.run;
      if (run_start_ >= sweep_.end_row || first_column() == band_end()) {
        band_start_ += sweep_.band;
        run_start_ = sweep_.first_row;
        if (done()) return;
      }
      column_ = first_column() + beyond;
    }
    row_ = run_start_;
    run_end_ = std::min(run_start_ + sweep_.run, sweep_.end_row);
    if (sweep_.triangular) run_end_ = std::min(run_end_, column_ + 1);
  }

  const Sweep& sweep_;
  int workers_;
  int band_start_ = 0;
  int run_start_;
  int column_;
  int row_ = 0;
  int run_end_ = 0;
};

}  // namespace bench::search::gpu
