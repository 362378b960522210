// From the caller's table to the points that are searched: checked, converted to T, and for cosine
// of unit length. A table that needs none of this is read where it is.
#pragma once

#include <string_view>

#include "kernels/cpu/memory.hpp"
#include "kernels/search/cpu/task.hpp"
#include "kernels/search/engine.hpp"

namespace bench::search::cpu {

template <class T>
class Intake {
 public:
  /// `name` is for refusals.
  Intake(std::string_view name, const Options& options, bool always_copies, int threads);

  /// Allocates what `take` needs for such a table, which it otherwise does itself.
  void reserve(Scalar scalar, std::int64_t rows, std::int64_t dim);

  /// Valid until the next call. For cosine, zero vectors are absent.
  Points<T> take(const Table& table);

 private:
  bool copies(Scalar scalar) const;

  std::string_view name_;
  Metric metric_;
  bool checks_;
  bool always_copies_;
  int threads_;
  bench::cpu::Buffer<T> values_;
  bench::cpu::Buffer<bool> is_zero_;
};

}  // namespace bench::search::cpu
