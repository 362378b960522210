#pragma once

#include <cstdint>
#include <functional>

namespace bench::search::cpu {

/// The rows that a query may find.
enum class Among {
  any_row,
  /// For these two the queries are the rows themselves.
  earlier_rows,
  other_rows,
};

struct Sizes {
  std::int64_t rows;
  std::int64_t queries;
  std::int64_t dim;
  std::int64_t k;
  Among among = Among::any_row;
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
  /// Told of queries whose neighbours are written, by the thread that has them in its cache. A
  /// query may come up twice.
  std::function<void(Range queries)> on_found;
};

}  // namespace bench::search::cpu
