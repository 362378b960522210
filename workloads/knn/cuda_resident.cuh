// Many queries against a training set that fits in shared memory, in one kernel.
#pragma once

#include "workloads/knn/workload.hpp"
#include "workloads/search/cuda_filter.cuh"
#include "workloads/search/cuda_leftovers.cuh"
#include "workloads/search/cuda_pack.cuh"

namespace bench::knn {

template <class T>
class ResidentSearch {
 public:
  /// Whether it can do this problem on this device, and should.
  static bool suits(const Problem& problem);

  explicit ResidentSearch(const Problem& problem);

  /// Returns the queries that it left unanswered.
  cuda::RowList run(const Data<T>& data, cudaStream_t stream) const;

 private:
  Sizes sizes_;
  search::Instructions instructions_;
  search::Packer<T> packer_;
  search::LeftoverBuffer leftovers_;
  std::int64_t queries_per_launch_;
};

}  // namespace bench::knn
