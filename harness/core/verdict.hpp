#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "harness/core/array.hpp"

namespace bench {

/// One element that breaks its workload's rule.
struct Mismatch {
  std::string output;
  Shape index;
  std::string got;
  /// A value, or the rule in words: "0.25 within 1.2e-07", "a row in [0, 1024)".
  std::string expected;
};

/// What a check found. Threads fill one each, and `merge` them in the order of their rows.
struct Verdict {
  std::int64_t wrong_count = 0;
  std::optional<Mismatch> first;
  /// The largest distance from the true value, among the values that were compared.
  double max_error = 0;
  /// The largest error as a multiple of what tolerance 1 allows, and so the tolerance that would
  /// admit these outputs. Infinite where none would.
  double error_ratio = 0;
  /// The share of rows that the reference covers. Cheap rules cover every row regardless.
  double checked_fraction = 1;
  /// The error as a multiple of the reference's own, where bench derived the tolerance.
  std::optional<double> error_multiple;
  /// What the errors look like as a whole: "it is as accurate as TF32". Ends the message.
  /// Where a workload's own check objects and names no element, it is the whole message.
  std::string diagnosis;

  bool ok() const { return wrong_count == 0; }

  /// Notes an error against what tolerance 1 allows, and says whether `tolerance` admits it.
  /// NaN is never admitted. Follow a refusal with `count_wrong`.
  bool admits(double error, double allowed, double tolerance);

  /// Counts a wrong element. `expected()` gives text, and is called for the first one alone.
  template <class Expected>
  void count_wrong(std::string_view output, const ArrayView& array, std::int64_t position,
                   const Expected& expected) {
    if (wrong_count++ > 0) return;
    first = Mismatch{std::string(output), unravel(position, array.shape),
                     array.element_text(position), expected()};
  }

  /// As count_wrong, for a rule that no tolerance relaxes.
  template <class Expected>
  void count_broken(std::string_view output, const ArrayView& array, std::int64_t position,
                    const Expected& expected) {
    error_ratio = std::numeric_limits<double>::infinity();
    count_wrong(output, array, position, expected);
  }

  void merge(const Verdict& later);

  /// "out[3, 4] is 0, expected 0.25 within 1.2e-07; 17 wrong in all". Empty if ok.
  std::string message() const;
};

inline bool Verdict::admits(double error, double allowed, double tolerance) {
  if (error == 0) return true;
  if (error > max_error) max_error = error;
  if (!(error <= error_ratio * allowed)) {
    const double ratio = error / allowed;
    error_ratio =
        ratio >= 0 ? std::max(ratio, error_ratio) : std::numeric_limits<double>::infinity();
  }
  return error <= tolerance * allowed;
}

}  // namespace bench
