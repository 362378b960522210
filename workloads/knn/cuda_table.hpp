// A short training set: every distance is written to a table, and each query then selects from its
// line. The plain search's queues pay only once most rows are too far to enter them.
#pragma once

#include "frameworks/cuda/runtime.hpp"
#include "workloads/knn/workload.hpp"

namespace bench::knn {

template <class T>
class TableSearch {
 public:
  /// Whether it can do this problem, and is faster at it than the plain search.
  static bool suits(const Problem& problem);

  explicit TableSearch(const Problem& problem);

  void run(const Data<T>& data, cudaStream_t stream) const;

 private:
  Sizes sizes_;
  std::int64_t batch_size_;
  cuda::Buffer<T> distances_;
};

}  // namespace bench::knn
