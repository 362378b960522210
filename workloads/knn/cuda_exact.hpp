#pragma once

#include <memory>

#include "harness/core/implementation.hpp"
#include "kernels/cuda/row_list.hpp"

namespace bench::knn {

/// The plain fused search: every distance is a sum of squared differences in T, taken in the order
/// of the columns, and equal distances go to the lowest row. Holds at most 64 MB of device memory,
/// keeps to `Problem::max_launch_ms` and never waits for the device.
template <class T>
class ExactSearch final : public Kernel {
 public:
  explicit ExactSearch(const Problem& problem);
  ~ExactSearch() override;

  void run(const Call& call) override;
  /// Writes the neighbours and predictions of these queries alone.
  void run(const Call& call, const cuda::RowList& queries);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bench::knn
