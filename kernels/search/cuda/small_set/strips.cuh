// The rows as operands of the tensor cores, in the order in which a warp loads them.
//
// A page has four strips, and a strip has four tiles of 8 rows. A quad is four neighbouring lanes,
// and quad g holds the g-th row of each tile. Its lane t has these of a row's coordinates:
//
//             step 0    step 1    ...   the tail, from c = 16 * steps
//   t = 0     0-3       16-19           c, c + 1
//   t = 1     4-7       20-23           c + 2, c + 3
//   t = 2     8-11      24-27           c + 4, and the first piece of the row's term
//   t = 3     12-15     28-31           the other two pieces
//
// Rows of up to five coordinates are a tail alone.
//
// Queries are laid out alike, with the pieces' weights in place of the pieces. Rows are negated, so
// a product is the row's term less the dot product: minus the score.
#pragma once

#include "kernels/math.hpp"
#include "kernels/search/cuda/frame.cuh"
#include "kernels/search/cuda/small_set/plan.hpp"
#include "kernels/search/cuda/two_passes.cuh"

namespace bench::search::gpu::small {

inline constexpr int kQuad = 4;
inline constexpr int kTiles = 4;
static_assert(kPageRows == 8 * kTiles * kPageStrips);
inline constexpr int kMaxSteps = 16;

__device__ inline int quad_index() { return lane_index() / kQuad; }
__device__ inline int quad_member() { return lane_index() % kQuad; }

/// A lane gets two products from each tile. The first is with this member of its group, and the
/// second with the member 16 further on. Consecutive members are in different strips, so that few
/// rows fill all strips evenly.
__device__ inline int member_at(int strip, int tile) { return tile * kPageStrips + strip; }

struct Pages {
  /// For each strip, a word of every lane for the four tails, and then two for each step.
  uint4* words;
  int count;
  int steps;

  constexpr int words_per_strip() const { return (1 + 2 * steps) * kWarpSize; }

  /// Lane t of a quad gets 32 of a page's products with each query, two from each tile. They are
  /// the members of group 4 * page + t. Consecutive rows are in different groups, so any pages are
  /// a fair sample even of sorted data.
  __device__ int row(int group, int member) const { return member * (kQuad * count) + group; }
};

/// A quad's point in f16.
template <int kSteps>
struct Rounded {
  uint2 steps[std::max(kSteps, 1)] = {};
  unsigned tail;
  /// Of the coordinates as rounded.
  float squares = 0;
  bool is_zero;
};

template <int kSteps, bool kAligned, class T>
__device__ Rounded<kSteps> round_point(const Points<T>& points, const T* row, int steps,
                                       const Placement<T>& place) {
  constexpr int kSize = Chunk<T>::kSize;
  const T weight = place.normalises ? inverse_norm<kQuad, kAligned>(points, row) : 1;
  Rounded<kSteps> rounded;
  float& squares = rounded.squares;
#pragma unroll
  for (int step = 0; step < kSteps; ++step) {
    if (step == steps) break;
    float moved[4];
#pragma unroll
    for (int i = 0; i < 4; i += kSize) {
      const int first = step * kStepWidth + 4 * quad_member() + i;
      const Chunk<T> part = points.template load<kAligned>(row, first);
      const Chunk<T> origin = load_chunk(place.centre + first);
#pragma unroll
      for (int j = 0; j < kSize; ++j) {
        moved[i + j] = place.moved(part.values[j], weight, origin.values[j]);
      }
    }
    rounded.steps[step] = {round_pair(moved[0], moved[1], squares),
                           round_pair(moved[2], moved[3], squares)};
  }
  rounded.tail = 0;
  if (points.dim > steps * kStepWidth) {
    const auto moved = [&](int c) {
      return c < points.dim ? place.moved(__ldg(row + c), weight, place.centre[c]) : 0;
    };
    const int first = steps * kStepWidth + 2 * quad_member();
    rounded.tail = round_pair(moved(first), moved(first + 1), squares);
  }
  squares = group_sum<kQuad>(squares);
  rounded.is_zero = weight == 0;
  return rounded;
}

/// This lane's share of three f16 numbers at the end of a tail.
__device__ inline unsigned in_tail(unsigned high, unsigned middle, unsigned low) {
  return quad_member() == 2 ? high << 16 : quad_member() == 3 ? middle | low << 16 : 0;
}

__device__ inline unsigned weights_of_pieces() {
  return in_tail(Pieces::kHighWeight, Pieces::kOne, Pieces::kOne);
}

/// The rows as they are, with zeros up to a whole number of chunks for each lane of a quad.
template <class T>
struct PaddedRows {
  static constexpr int kStride = kQuad * Chunk<T>::kSize;

  T* values;
  int width;
};

/// A block takes a strip, and a warp a tile.
template <class T>
__global__ void __launch_bounds__(kTiles* kWarpSize)
    pack_strips(Points<T> rows, int row_count, Frame<T> frame, Pages pages, PaddedRows<T> padded) {
  cuda::wait_for_previous_launch();
  constexpr unsigned kSigns = 0x8000'8000;
  const int tile = warp_index();
  const int row = pages.row(blockIdx.x / kPageStrips * kQuad + quad_index() / 2,
                            quad_index() % 2 * 16 + member_at(blockIdx.x % kPageStrips, tile));
  const T* values = rows.row(min(row, row_count - 1));
  const auto rounded =
      round_point<kMaxSteps, false>(rows, values, pages.steps, frame.placement(Side::rows));
  const float term = frame.term_of(Side::rows, rounded.squares, rounded.is_zero);

  uint4* const words = pages.words + blockIdx.x * pages.words_per_strip() + lane_index();
  const Pieces pieces = Pieces::of_term(row < row_count ? term : kInfinity);
  const unsigned coordinates = quad_member() < 2 ? ~0U : quad_member() == 2 ? 0xFFFF : 0;
  reinterpret_cast<unsigned*>(words)[tile] =
      ((rounded.tail ^ kSigns) & coordinates) | in_tail(pieces.high, pieces.middle, pieces.low);
#pragma unroll
  for (int step = 0; step < kMaxSteps; ++step) {
    if (step == pages.steps) break;
    reinterpret_cast<uint2*>(words + (1 + 2 * step + tile / 2) * kWarpSize)[tile % 2] = {
        rounded.steps[step].x ^ kSigns, rounded.steps[step].y ^ kSigns};
  }

  if (row >= row_count) return;
  for (int c = quad_member(); c < padded.width; c += kQuad) {
    padded.values[row * padded.width + c] = c < rows.dim ? values[c] : 0;
  }
}

}  // namespace bench::search::gpu::small
