#pragma once

#include <cstdint>

#include "harness/core/array.hpp"
#include "kernels/cuda/runtime.hpp"

namespace bench::cuda {

/// Hashes arrays on the GPU, at the speed of its memory.
class Fingerprinter {
 public:
  /// The arrays must be aligned to 8 bytes. Waits for the stream.
  std::uint64_t of(const ArrayViews& arrays, cudaStream_t stream) const;

 private:
  Buffer<unsigned long long> sum_{1};
};

}  // namespace bench::cuda
