#pragma once

#include <cstdint>
#include <limits>

#include "kernels/cuda/row_list.hpp"
#include "workloads/cosine/workload.hpp"

namespace bench::cosine::exact {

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
  std::int64_t match = kNoMatch;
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
  Data<T> data;
  Sizes sizes;
  /// Empty for all rows.
  cuda::RowList list;
  /// One over each vector's norm.
  T* scales;
  Best<T>* best;
  /// The tiles of this launch.
  std::int64_t first_tile;
  std::int64_t end_tile;

  __device__ std::int64_t wanted_rows() const {
    return list.rows == nullptr ? sizes.count : static_cast<std::int64_t>(*list.count);
  }
  __device__ std::int64_t wanted_row(std::int64_t index) const {
    return list.rows == nullptr ? index : list.rows[index];
  }
};

}  // namespace bench::cosine::exact
