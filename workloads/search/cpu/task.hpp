#pragma once

#include <cstdint>
#include <functional>
#include <span>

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

template <class T>
struct Neighbor {
  /// Squared.
  T distance;
  std::int64_t row;

  bool operator<(const Neighbor& other) const {
    return distance < other.distance || (distance == other.distance && row < other.row);
  }
};

/// Takes a query's k neighbours, nearest first, with kNoRow for those that do not exist. Called
/// from many threads, and perhaps again with the same answer.
template <class T>
using Sink = std::function<void(std::int64_t query, std::span<const Neighbor<T>>)>;

/// The arrays of one search, and where its answers go.
template <class T>
struct Task {
  Points<T> rows;
  Points<T> queries;
  Sink<T> sink;
};

}  // namespace bench::search::cpu
