#pragma once

#include <cstdint>

#include "kernels/search/cpu/task.hpp"

namespace bench::search::cpu {

/// How a search is cut up. A block of queries meets a chunk of rows while both are in the level 2
/// cache. A thread takes one block against one part of the chunks at a time.
class Schedule {
 public:
  Schedule(const Sizes& sizes, int panel_width, std::int64_t point_bytes, int threads);

  /// A whole number of panels.
  std::int64_t block_size() const { return block_size_; }
  std::int64_t blocks() const;
  Range block(std::int64_t index) const;

  std::int64_t parts() const { return parts_; }
  /// True if several threads may work for one query.
  bool shares_queries() const { return parts_ > 1 || sizes_.pairs == Pairs::others; }

  /// The chunks that a block of queries must meet, in an order that leaps about: in the order of
  /// sorted data, each chunk would beat all before it.
  class Tour {
   public:
    Tour(std::int64_t rows, std::int64_t chunk_size, std::int64_t first_row);

    std::int64_t stops() const { return stops_; }
    Range chunk(std::int64_t stop) const;

   private:
    std::int64_t rows_;
    std::int64_t chunk_size_;
    std::int64_t stops_;
    std::int64_t start_;
    std::int64_t leap_;
  };
  Tour tour(Range queries) const;

 private:
  Sizes sizes_;
  std::int64_t block_size_;
  std::int64_t chunk_size_;
  std::int64_t parts_;
};

}  // namespace bench::search::cpu
