// Queries that one kernel leaves to a later one. They are listed on the device, so the host never
// waits to learn how many there are.
#pragma once

#include <cstdint>

namespace bench::search::gpu {

/// Distinct queries, in any order.
struct QueryList {
  std::int64_t* queries = nullptr;
  /// In the type that atomicAdd takes.
  unsigned long long* count = nullptr;

  __device__ void add(std::int64_t query) const { queries[atomicAdd(count, 1)] = query; }
};

/// A run of the queries, or of a list of them.
struct Batch {
  /// Empty for all queries.
  QueryList list;
  std::int64_t first;
  /// The size, unless the list ends sooner.
  std::int64_t most;

  __device__ std::int64_t size() const {
    if (list.queries == nullptr) return most;
    return max(min(static_cast<std::int64_t>(*list.count) - first, most), std::int64_t{0});
  }
  __device__ std::int64_t query(std::int64_t index) const {
    return list.queries == nullptr ? first + index : list.queries[first + index];
  }
};

}  // namespace bench::search::gpu
