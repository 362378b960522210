// The queries that a filter leaves to the exact search, listed on the device.
#pragma once

#include <cstdint>

#include "kernels/cuda/row_list.hpp"
#include "kernels/cuda/runtime.hpp"

namespace bench::search {

struct Leftovers {
  std::int64_t* queries;
  unsigned long long* count;

  __device__ void add(std::int64_t query) const { queries[atomicAdd(count, 1)] = query; }
};

class LeftoverBuffer {
 public:
  explicit LeftoverBuffer(std::int64_t queries) : queries_(queries), count_(1) {}

  Leftovers emptied(cudaStream_t stream) const {
    count_.fill_bytes(0, stream);
    return {queries_.data(), count_.data()};
  }
  cuda::RowList list() const { return {queries_.data(), count_.data(), queries_.size()}; }

 private:
  cuda::Buffer<std::int64_t> queries_;
  cuda::Buffer<unsigned long long> count_;
};

}  // namespace bench::search
