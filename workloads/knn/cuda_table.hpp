// A short training set or a large k: every distance is written to a table, and each query then
// selects from its line. The plain search's queues pay only once most rows are too far to enter.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/cuda/runtime.hpp"
#include "workloads/knn/workload.hpp"

namespace bench::knn {
namespace table {

/// A distance's bits and then its row's: no two are equal, and the lowest is the nearest.
template <class T>
using Entry = std::conditional_t<sizeof(T) == 4, std::uint64_t, __uint128_t>;

}  // namespace table

template <class T>
class TableSearch {
 public:
  /// Whether it can do this problem, and is faster at it than the plain search.
  static bool suits(const Problem& problem);

  explicit TableSearch(const Problem& problem);

  void run(const Data<T>& data, cudaStream_t stream) const;

 private:
  void select(int queries, const Data<T>& answers, cudaStream_t stream) const;

  Sizes sizes_;
  std::int64_t batch_size_;
  /// How many blocks share a query's line.
  int parts_;
  cuda::Buffer<T> distances_;
  cuda::Buffer<table::Entry<T>> shortlists_;
};

}  // namespace bench::knn
