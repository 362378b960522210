#pragma once

#include <cstdint>
#include <functional>

#include "bench/search.hpp"

namespace bench::search::cpu {

struct Sizes {
  std::int64_t rows;
  std::int64_t queries;
  std::int64_t dim;
  std::int64_t k;
  Pairs pairs = Pairs::all;
  /// The distance of a pair is then -2 q.x, in place of |q - x|^2.
  bool by_product = false;
};

/// Row-major points whose squared distances do not overflow.
template <class T>
struct Points {
  const T* values;
  std::int64_t dim;
  /// Marks the points that take no part. Null if all do.
  const bool* absent = nullptr;

  const T* operator[](std::int64_t point) const { return values + point * dim; }
  bool is_absent(std::int64_t point) const { return absent != nullptr && absent[point]; }
};

/// Consecutive rows or queries.
struct Range {
  std::int64_t first;
  std::int64_t count;

  std::int64_t end() const { return first + count; }
};

inline constexpr std::int64_t kNoRow = -1;

/// The arrays of one search.
template <class T>
struct Task {
  Points<T> rows;
  Points<T> queries;
  /// [query][k], nearest first, with kNoRow for those that do not exist.
  std::int64_t* neighbors;
  /// The same, with infinity for kNoRow. May be null.
  T* distances;
  /// Told of queries whose neighbours are written, by the thread that has them in its cache. A
  /// query may come up twice.
  std::function<void(Range queries)> on_found;
};

}  // namespace bench::search::cpu
