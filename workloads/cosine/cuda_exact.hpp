#pragma once

#include <memory>

#include "harness/core/implementation.hpp"
#include "kernels/cuda/row_list.hpp"

namespace bench::cosine {

/// The plain fused search: every similarity is a dot product of unit vectors in T, and equal ones
/// go to the lowest row. Holds a few words of device memory per vector and no copy of them, keeps
/// to `Problem::max_launch_ms` and never waits for the device.
template <class T>
class ExactSearch final : public Kernel {
 public:
  explicit ExactSearch(const Problem& problem);
  ~ExactSearch() override;

  void run(const Call& call) override;
  /// Writes the outputs of these rows alone. However many they are, it costs no more than all do.
  void run(const Call& call, const cuda::RowList& rows);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bench::cosine
