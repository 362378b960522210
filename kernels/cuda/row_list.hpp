#pragma once

#include <cstdint>

namespace bench::cuda {

/// Distinct rows, in any order, that an earlier kernel on the stream chose. Both pointers are to
/// device memory, so the host never waits to learn how many there are.
struct RowList {
  const std::int64_t* rows = nullptr;
  /// In the type that atomicAdd takes.
  const unsigned long long* count = nullptr;
  /// The most that `count` can be.
  std::int64_t capacity = 0;
};

}  // namespace bench::cuda
