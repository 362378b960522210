// The rows in shared memory, both exactly and as operands for the tensor cores.
#pragma once

#include "kernels/search/cuda/choice.hpp"
#include "kernels/search/cuda/frame.cuh"
#include "kernels/search/cuda/two_passes.cuh"

namespace bench::search::gpu::tiny {

inline constexpr int kDim = kTinySetMaxDim;
/// Row r is member r / kGroups of group r % kGroups, so adjacent rows are in different groups.
inline constexpr int kGroups = 32;
inline constexpr int kMembers = 32;
inline constexpr int kRows = kGroups * kMembers;
static_assert(kRows == kTinySetMaxRows);

/// One product covers a page: all members of four groups, in 16 octets of 8 rows. Of each octet, a
/// lane gets two neighbouring products, so this order gives lane t of a quad the whole of group t:
///
///   place in octet m   0    1        2    3        4    5        6    7
///   group              0    0        1    1        2    2        3    3
///   member             m    m + 16   m    m + 16   m    m + 16   m    m + 16
inline constexpr int kGroupsPerPage = 4;
inline constexpr int kOctetsPerPage = kMembers / 2;
inline constexpr int kPages = kGroups / kGroupsPerPage;

/// Eight further coordinates. A row's pieces meet a query's weights, and the other way round.
inline constexpr uint2 kWeights{Pieces::kHighWeight | Pieces::kOne << 16, Pieces::kOne};

__device__ inline uint4 row_extras(const Pieces& own) {
  return {own.high | own.middle << 16, own.low, kWeights.x, kWeights.y};
}

__device__ inline uint4 query_extras(const Pieces& own) {
  return {kWeights.x, kWeights.y, own.high | own.middle << 16, own.low};
}

/// A point in registers. Each lane holds the 16-byte parts in its own order, so that lanes which
/// read different rows of shared memory still read different banks.
template <class T>
class Point {
 public:
  static constexpr int kParts = kDim / Chunk<T>::kSize;
  using Row = Chunk<T>[kParts];

  __device__ Point(const Points<T>& points, std::int64_t index) {
    if (points.aligned()) {
      load<true>(points, points.row(index));
    } else {
      load<false>(points, points.row(index));
    }
  }

  __device__ void copy_to(Row& row) const {
#pragma unroll
    for (int turn = 0; turn < kParts; ++turn) row[part_at(turn)] = parts_[turn];
  }

  /// Calls `store(i, halves)` for the i-th pair of coordinates in f16, and returns its term.
  template <class Store>
  __device__ float round(const Row& centre, T scale, Store store) const {
    constexpr int kPairs = Chunk<T>::kSize / 2;
    float squares = 0;
#pragma unroll
    for (int turn = 0; turn < kParts; ++turn) {
      const Chunk<T> origin = centre[part_at(turn)];
      const auto moved = [&](int i) -> float {
        return (parts_[turn].values[i] - origin.values[i]) * scale;
      };
#pragma unroll
      for (int i = 0; i < kPairs; ++i) {
        store(part_at(turn) * kPairs + i, round_pair(moved(2 * i), moved(2 * i + 1), squares));
      }
    }
    return squares / 2;
  }

  __device__ T squared_distance(const Row& row) const {
    T sums[2] = {};
#pragma unroll
    for (int turn = 0; turn < kParts; ++turn) {
      const Chunk<T> part = row[part_at(turn)];
#pragma unroll
      for (int i = 0; i < Chunk<T>::kSize; ++i) {
        const T difference = parts_[turn].values[i] - part.values[i];
        sums[i % 2] = fma(difference, difference, sums[i % 2]);
      }
    }
    return sums[0] + sums[1];
  }

 private:
  __device__ static int part_at(int turn) { return turn ^ (threadIdx.x % kParts); }

  template <bool kAligned>
  __device__ void load(const Points<T>& points, const T* row) {
#pragma unroll
    for (int turn = 0; turn < kParts; ++turn) {
      parts_[turn] = points.template load<kAligned>(row, part_at(turn) * Chunk<T>::kSize);
    }
  }

  Chunk<T> parts_[kParts];
};

/// Eight rows of eight f16 numbers, in pairs.
using Matrix = unsigned[8 * 4];

struct alignas(16) Octet {
  Matrix extras;
  Matrix coordinates[2];
};

/// The octets hold the rows negated, so a product is a row's term less the dot product.
template <class T>
struct SharedRows {
  typename Point<T>::Row exact[kRows];
  Octet octets[kPages * kOctetsPerPage];
  typename Point<T>::Row centre;

  /// By a whole block, which must then synchronise. Rows from `count` on never score.
  __device__ void load(const Points<T>& rows, int count, const Frame<T>& frame) {
    if (threadIdx.x < kDim) reinterpret_cast<T*>(centre)[threadIdx.x] = frame.centre[threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.x; row < kRows; row += blockDim.x) {
      const Point<T> point(rows, min(row, count - 1));
      point.copy_to(exact[row]);

      const int group = row % kGroups;
      const int member = row / kGroups;
      Octet& octet = octets[group / kGroupsPerPage * kOctetsPerPage + member % kOctetsPerPage];
      const int place = group % kGroupsPerPage * 2 + member / kOctetsPerPage;
      const float term = point.round(centre, *frame.scale, [&](int i, unsigned halves) {
        octet.coordinates[i / 4][4 * place + i % 4] = halves ^ 0x8000'8000;
      });
      reinterpret_cast<uint4*>(octet.extras)[place] =
          row_extras(Pieces::of_term(row < count ? term : kInfinity));
    }
  }
};

}  // namespace bench::search::gpu::tiny
