#pragma once

#include <cstdint>

#include "workloads/cosine/workload.hpp"

namespace bench::cosine {

/// Rounding can take a similarity past 1.
template <class T>
__device__ T clamp_similarity(T similarity) {
  return fmin(fmax(similarity, T{-1}), T{1});
}

/// Writes a row's three outputs. `match` is negative if it has no candidate.
template <class T>
__device__ void write_match(const Data<T>& data, std::int64_t row, std::int64_t match,
                            T similarity) {
  const bool found = match >= 0;
  data.match[row] = found ? match : kNoMatch;
  data.match_id[row] = found ? data.ids[match] : kNoMatch;
  data.similarity[row] = found ? clamp_similarity(similarity) : T{0};
}

}  // namespace bench::cosine
