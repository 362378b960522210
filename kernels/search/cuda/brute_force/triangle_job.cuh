#pragma once

#include "kernels/search/cuda/query_list.cuh"
#include "kernels/search/cuda/search.cuh"

namespace bench::search::gpu::triangle {

/// The scale of a vector that has no match and is nobody's. It makes every similarity NaN, which
/// loses every comparison.
template <class T>
inline constexpr T kAbsent = std::numeric_limits<T>::quiet_NaN();

/// Below every similarity.
template <class T>
inline constexpr T kNoSimilarity = -2;

/// A row's best match so far. A double and a row are too wide for one atomic, so it has a lock,
/// which few offers get as far as.
template <class T>
struct Best {
  std::int64_t match = -1;
  T similarity = kNoSimilarity<T>;
  int lock = 0;

  __device__ void offer(T offered, std::int64_t row) {
    volatile Best& now = *this;
    for (bool done = false; !done && offered >= now.similarity;) {
      if (atomicCAS(&lock, 0, 1) != 0) continue;
      __threadfence();
      if (offered > now.similarity || (offered == now.similarity && row < now.match)) {
        now.similarity = offered;
        now.match = row;
      }
      __threadfence();
      atomicExch(&lock, 0);
      done = true;
    }
  }
};

/// The argument of every kernel.
template <class T>
struct Job {
  Search<T> search;
  /// The rows whose matches are wanted.
  Batch wanted;
  Best<T>* best;
  /// The tiles of this launch.
  std::int64_t first_tile;
  std::int64_t end_tile;
};

}  // namespace bench::search::gpu::triangle
