// Where two arrays part, and in what pattern.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/array.hpp"

namespace bench {

struct ElementPair {
  Shape index;
  std::string ours;
  std::string theirs;
  bool differs = false;
};

struct Difference {
  /// The elements compared: all that both arrays have.
  std::int64_t size = 0;
  std::int64_t count = 0;
  /// True if those are floats that differ only in their later digits. Where others differ by more,
  /// these are not counted.
  bool is_rounding = false;
  /// Whether the shapes differ. Elements are then compared in row-major order.
  bool in_shape = false;
  /// The first element that differs, and it among its neighbours.
  std::optional<ElementPair> first;
  std::vector<ElementPair> neighbours;
  /// In words: "a tail, from [1024]", "never written".
  std::vector<std::string> patterns;

  bool exists() const { return count > 0 || in_shape; }
};

/// Compares by value, so the types may differ, and NaN equals NaN. `known_wrong` is a position that
/// breaks the workload's rule: it is shown in place of an earlier one that may be a mere tie.
/// Complex arrays are compared by their parts.
Difference find_difference(const ArrayView& ours, const ArrayView& theirs,
                           std::optional<std::int64_t> known_wrong = {});

}  // namespace bench
