// The rows in shared memory, both exactly and as operands for the tensor cores.
#pragma once

#include "kernels/search/cuda/choice.hpp"
#include "kernels/search/cuda/frame.cuh"
#include "kernels/search/cuda/two_passes.cuh"

namespace bench::search::gpu::tiny {

inline constexpr int kDim = kTinySetMaxDim;
/// With g groups, row r is member r / g of group r % g, so adjacent rows are in different groups.
inline constexpr int kMembers = 32;

/// One product covers a page: all members of four groups, in 16 octets of 8 rows. Of each octet, a
/// lane gets two neighbouring products, so this order gives lane t of a quad the whole of group t:
///
///   place in octet m   0    1        2    3        4    5        6    7
///   group              0    0        1    1        2    2        3    3
///   member             m    m + 16   m    m + 16   m    m + 16   m    m + 16
inline constexpr int kGroupsPerPage = 4;
inline constexpr int kOctetsPerPage = kMembers / 2;
/// A warp's table has a word for each of so many groups, so it marks this many pages at a time.
inline constexpr int kGroups = kGapGroups;
inline constexpr int kTablePages = kGroups / kGroupsPerPage;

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

  __device__ explicit Point(const Row& row) {
#pragma unroll
    for (int turn = 0; turn < kParts; ++turn) parts_[turn] = row[part_at(turn)];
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

  __device__ T squared_distance(const Point& other) const {
    T sums[2] = {};
#pragma unroll
    for (int turn = 0; turn < kParts; ++turn) {
      const Chunk<T>& part = other.parts_[turn];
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

/// What a block holds of the rows.
struct Layout {
  int pages;
  /// The first rows, which it holds exactly too. The others are measured from device memory.
  int exact_rows;

  constexpr int groups() const { return pages * kGroupsPerPage; }
  constexpr int places() const { return groups() * kMembers; }

  template <class T>
  constexpr int bytes() const {
    return pages * kOctetsPerPage * sizeof(Octet) + (exact_rows + 1) * kDim * sizeof(T);
  }
};

/// The least, which one table covers.
inline constexpr Layout kOneTable{kTablePages, kGroups* kMembers};

/// The octets hold the rows negated, so a product is a row's term less the dot product.
template <class T>
struct SharedRows {
  using Row = typename Point<T>::Row;

  Layout layout;
  Octet* octets;
  Row* exact;
  Row* centre;

  __device__ SharedRows(Layout chosen, void* memory)
      : layout(chosen),
        octets(static_cast<Octet*>(memory)),
        exact(reinterpret_cast<Row*>(octets + layout.pages * kOctetsPerPage)),
        centre(exact + layout.exact_rows) {}

  /// By a whole block, which must then synchronise. Rows from `count` on never score.
  __device__ void load(const Points<T>& rows, int count, const Frame<T>& frame) const {
    if (threadIdx.x < kDim) reinterpret_cast<T*>(centre)[threadIdx.x] = frame.centre[threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.x; row < layout.places(); row += blockDim.x) {
      const Point<T> point(rows, min(row, count - 1));
      if (row < layout.exact_rows) point.copy_to(exact[row]);

      const int group = row % layout.groups();
      const int member = row / layout.groups();
      Octet& octet = octets[group / kGroupsPerPage * kOctetsPerPage + member % kOctetsPerPage];
      const int place = group % kGroupsPerPage * 2 + member / kOctetsPerPage;
      const float term = point.round(*centre, *frame.scale, [&](int i, unsigned halves) {
        octet.coordinates[i / 4][4 * place + i % 4] = halves ^ 0x8000'8000;
      });
      reinterpret_cast<uint4*>(octet.extras)[place] =
          row_extras(Pieces::of_term(row < count ? term : kInfinity));
    }
  }

  __device__ Point<T> point(const Points<T>& rows, int row) const {
    const bool is_held = layout.exact_rows == layout.places() || row < layout.exact_rows;
    return is_held ? Point<T>(exact[row]) : Point<T>(rows, row);
  }
};

}  // namespace bench::search::gpu::tiny
