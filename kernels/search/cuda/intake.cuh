// Brings a caller's table into the form that the kernels read, and checks its values.
#pragma once

#include <memory>

#include "kernels/search/cuda/points.cuh"
#include "kernels/search/cuda/scratch.hpp"
#include "kernels/search/engine.hpp"

namespace bench::search::gpu {

template <class T>
class Intake {
 public:
  /// `name` is what an error calls the table.
  Intake(std::string_view name, const Options& options);

  /// The table's own memory, if its type and alignment will do and no copy is asked for. Else a
  /// copy, which lasts until the next call. Starts the check of its values.
  Points<T> take(const Table& table, bool must_copy, cudaStream_t stream);

  /// Waits for the check alone, not for what was queued after it. Throws std::invalid_argument.
  void finish_check();

 private:
  std::string_view name_;
  Metric metric_;
  Scratch copy_;
  /// In host memory that the device writes, so a table without flaws costs no copy. True also until
  /// `flaw_` has been cleared, and null if values are not checked.
  std::shared_ptr<bool> has_flaw_;
  cuda::Buffer<unsigned long long> flaw_;
  cuda::Event checked_;
};

}  // namespace bench::search::gpu
