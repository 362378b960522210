#pragma once

#include <cuda_pipeline_primitives.h>

namespace bench::cuda {

/// Sixteen bytes of a row: the widest load.
template <class T>
struct alignas(16) Chunk {
  static constexpr int kSize = 16 / sizeof(T);
  T values[kSize];
};

/// The value at `column` of a row of chunks.
template <class SomeChunk>
__device__ auto& value_at(SomeChunk* row, int column) {
  return row[column / SomeChunk::kSize].values[column % SomeChunk::kSize];
}

/// Starts to copy the chunk at `column` of a matrix's row to shared memory, with zeros past the
/// row's end. Before sm_80 the copy is an ordinary load and store.
template <class T>
__device__ void copy_chunk(Chunk<T>& target, const T* row, int column, int dim) {
  if (dim % Chunk<T>::kSize == 0) {
    __pipeline_memcpy_async(&target, row + column, sizeof(target));
    return;
  }
#pragma unroll
  for (int i = 0; i < Chunk<T>::kSize; ++i) {
    if (column + i < dim) {
      __pipeline_memcpy_async(&target.values[i], row + column + i, sizeof(T));
    } else {
      target.values[i] = 0;
    }
  }
}

}  // namespace bench::cuda
