// A small training set in shared memory, both exactly and as operands for the tensor cores.
#pragma once

#include "workloads/search/cuda_pack.cuh"

namespace bench::knn::resident {

using cuda::kWarpSize;
using cuda::lane_index;
using search::Vector;

inline constexpr int kDim = 16;
/// Row r is member r / kGroups of group r % kGroups, so adjacent rows are in different groups.
inline constexpr int kGroups = 32;
inline constexpr int kMembers = 32;
inline constexpr int kRows = kGroups * kMembers;
/// An octet holds members m and m + 16 of four groups. A page holds all their members, and is what
/// one product covers.
inline constexpr int kGroupsPerPage = 4;
inline constexpr int kOctetsPerPage = kMembers / 2;
inline constexpr int kPages = kGroups / kGroupsPerPage;

/// Added to every score. The ones that matter are then positive, and compare as integers.
inline constexpr float kLift = search::kFrameRadius * search::kFrameRadius / 2;
/// Points beyond this are out of range, because their half norms would not fit an Addend.
inline constexpr float kFarthest = 8192;

/// The tensor cores add the half norms and thresholds too, as extra coordinates: three f16 pieces
/// in one operand meet their weights 4096, 1 and 1 in the other.
struct Addend {
  static constexpr unsigned kFirstWeights = 0x3C00'6C00;
  static constexpr unsigned kLastWeight = 0x3C00;
  unsigned first_pieces;
  unsigned last_piece;

  /// Takes a value under 2^26 in size, or an infinity.
  __device__ explicit Addend(float value) {
    const __half high = __float2half_rn(value / 4096);
    const float rest = isinf(value) ? 0 : fmaf(__half2float(high), -4096, value);
    const __half middle = __float2half_rn(rest);
    first_pieces = __half_as_ushort(high) | unsigned{__half_as_ushort(middle)} << 16;
    last_piece = __half_as_ushort(__float2half_rn(rest - __half2float(middle)));
  }

  __device__ uint4 as_row_extras() const {
    return {first_pieces, last_piece, kFirstWeights, kLastWeight};
  }
  __device__ uint4 as_query_extras() const {
    return {kFirstWeights, kLastWeight, first_pieces, last_piece};
  }
};

/// A point in registers. Each lane holds the 16-byte parts in its own order, so that lanes which
/// read different rows of shared memory still read different banks.
template <class T>
class Point {
 public:
  static constexpr int kParts = kDim / Vector<T>::kSize;
  using Row = Vector<T>[kParts];

  __device__ Point(const search::Points<T>& points, std::int64_t index) {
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

  /// Calls `store(i, halves)` for the i-th pair of coordinates in f16, and returns the half norm.
  template <class Store>
  __device__ float round(const Row& centre, T scale, Store store) const {
    constexpr int kPairs = Vector<T>::kSize / 2;
    float squares = 0;
#pragma unroll
    for (int turn = 0; turn < kParts; ++turn) {
      const Vector<T> origin = centre[part_at(turn)];
      const auto moved = [&](int i) -> float {
        return (parts_[turn].at[i] - origin.at[i]) * scale;
      };
#pragma unroll
      for (int i = 0; i < kPairs; ++i) {
        store(part_at(turn) * kPairs + i,
              search::round_pair(moved(2 * i), moved(2 * i + 1), squares));
      }
    }
    return squares / 2;
  }

  __device__ T squared_distance(const Row& row) const {
    T sums[2] = {};
#pragma unroll
    for (int turn = 0; turn < kParts; ++turn) {
      const Vector<T> part = row[part_at(turn)];
#pragma unroll
      for (int i = 0; i < Vector<T>::kSize; ++i) {
        const T difference = parts_[turn].at[i] - part.at[i];
        sums[i % 2] = fma(difference, difference, sums[i % 2]);
      }
    }
    return sums[0] + sums[1];
  }

 private:
  __device__ static int part_at(int turn) { return turn ^ (threadIdx.x % kParts); }

  template <bool kAligned>
  __device__ void load(const search::Points<T>& points, const T* row) {
#pragma unroll
    for (int turn = 0; turn < kParts; ++turn) {
      parts_[turn] = points.template load<kAligned>(row, part_at(turn) * Vector<T>::kSize);
    }
  }

  Vector<T> parts_[kParts];
};

/// Eight rows of eight f16 numbers, in pairs.
using Matrix = unsigned[8 * 4];

struct alignas(16) Octet {
  Matrix extras;
  Matrix coordinates[2];
};

template <class T>
struct TrainingSet {
  typename Point<T>::Row exact[kRows];
  Octet octets[kPages * kOctetsPerPage];
  typename Point<T>::Row centre;

  /// By a whole block, which must then synchronise. Rows from `count` on never score.
  __device__ void load(const search::Points<T>& train, int count, const search::Frame<T>& frame) {
    if (threadIdx.x < kDim) reinterpret_cast<T*>(centre)[threadIdx.x] = frame.centre[threadIdx.x];
    __syncthreads();
    for (int row = threadIdx.x; row < kRows; row += blockDim.x) {
      const Point<T> point(train, min(row, count - 1));
      point.copy_to(exact[row]);

      const int group = row % kGroups;
      const int member = row / kGroups;
      Octet& octet = octets[group / kGroupsPerPage * kOctetsPerPage + member % kOctetsPerPage];
      const int place = group % kGroupsPerPage * 2 + member / kOctetsPerPage;
      const float half_norm = point.round(centre, *frame.scale, [&](int i, unsigned halves) {
        octet.coordinates[i / 4][4 * place + i % 4] = halves;
      });
      const bool scores = row < count && half_norm < kFarthest * kFarthest / 2;
      reinterpret_cast<uint4*>(octet.extras)[place] =
          Addend(scores ? kLift - half_norm : -search::kInfinity).as_row_extras();
    }
  }
};

}  // namespace bench::knn::resident
