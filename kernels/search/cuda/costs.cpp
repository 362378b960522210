// Each cost is a latency, which a search pays however few its queries are, plus the work of its
// pairs and of its queries. The factors are a least-squares fit of relative errors, to timings of
// every path at random shapes such as `scripts/search_shapes.py --every-path` prints. To time a
// path's other ways, fix the answers of keeps_heaps and table_tile.

#include "kernels/search/cuda/costs.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/math.hpp"
#include "kernels/search/cuda/small_set/plan.hpp"
#include "kernels/search/cuda/tile_sizes.hpp"

namespace bench::search::gpu {
namespace {

/// The multiprocessors of the card that the factors are for.
constexpr double kProcessors = 132;

double real(std::int64_t count) { return static_cast<double>(count); }

class Costs {
 public:
  Costs(const SearchShape& shape, bool packs_rows) : shape_(shape), packs_rows_(packs_rows) {}

  double brute_force() const {
    if (shape_.pairs != Pairs::all) return 15e3 + 40 * words_ + rows_ * queries_ * exact_pair();
    const double per_row = shape_.queries <= 16 ? queries_in(8) * 2.3e-4 * words_
                                                : queries_in(64) * (7.4e-3 + 2e-4 * words_);
    const double insertions = k_ * std::log2(1 + rows_ / k_) * (1 + k_ / 512);
    return 14e3 + 26 * words_ + rows_ * per_row +
           value_words_ * (140 * k_ + 9.7 * std::sqrt(rows_ * k_) + 0.034 * queries_ * insertions);
  }

  double radix_select() const {
    const double batches = std::ceil(queries_ * rows_ * shape_.value_bytes / kRadixTableBytes);
    const double batch = 7800 + 2.2 * k_ * levels_ +
                         0.31 * std::min(rows_, 32768.0) * value_words_ + 8.4e-4 * rows_ * words_ +
                         std::ranges::min(table_tiles(queries_ / batches));
    return batches * batch +
           queries_ * (1.6 + k_ * levels_ * (3.7e-3 + 5.2e-3 * (value_words_ - 1)) +
                       3.4e-3 * rows_ * value_words_);
  }

  /// Of measuring `queries` with each TableTile. The halves of a small one count singly.
  std::array<double, 3> table_tiles(double queries) const {
    const auto turns = [&](double height, double width) {
      return std::ceil(std::ceil(queries / height) * std::ceil(rows_ / width) / kProcessors);
    };
    const double small_words = real(round_up(shape_.dim, 128)) * value_words_;
    return {190 * turns(4, 16) + 4.2 * std::ceil(turns(4, 16) / 4) * small_words,
            4.8 * words_ + turns(16, 32) * (290 + 10 * words_),
            turns(64, 128) * (1600 + 100 * words_)};
  }

  double tiny_set() const {
    const double tables = std::max(rows_ / 1024, 1.0);
    return tables * (18e3 + 710 * k_) +
           queries_ * (0.066 * value_words_ + tables * (0.13 + 0.017 * k_));
  }

  double small_set() const {
    const auto [with_heaps, with_marks] = small_set_both_ways();
    return std::min(with_heaps, with_marks);
  }

  std::array<double, 2> small_set_both_ways() const {
    const small::Plan plan(shape_);
    const double scored = small::kPageRows * plan.pages * (1 + plan.sampled_share());
    const double products = scored * (1 + 2 * plan.steps);
    // Long rows that do not end at 16 bytes are read a value at a time.
    const double unaligned = std::fmod(words_, 4) != 0 && words_ > 64 ? 1 : 0;
    const double filtering =
        18e3 + products * (2.3 + 4.2e-5 * queries_) + 2.9e-3 * unaligned * queries_ * words_;
    const double row_words = 16 * std::ceil(words_ / 16);
    // Rows that do not stay in L1 take longer to fetch.
    const double missing = 1 - std::min(32768 / (rows_ * row_words), 1.0);
    const double fetched = row_words * (1 + 0.58 * missing);

    const double rounds = plan.least_candidates + 2 + plan.pages / 8.0;
    // Large heaps leave room for fewer warps.
    const double crowding = std::max((4096 + 256 * k_ * value_words_) / 14000, 1.0);
    const double heaps =
        rounds * (190 * levels_ + 30 * row_words) +
        queries_ * (rounds * (1.1e-3 * fetched + 4e-3 * levels_) * std::sqrt(crowding) +
                    4.3e-4 * products * (crowding - 1));

    const double batches = std::ceil(queries_ * plan.mark_bytes() / small::kMostMarkBytes);
    const double held = std::min(2.4 * plan.least_candidates, 640.0) * value_words_;
    const double measuring = plan.least_candidates *
                             (0.017 + fetched * (1 + 0.26 * unaligned) * (5.6e-4 + 9.4e-7 * held));
    const double marks =
        0.59 * batches * products + queries_ * (0.64 + 0.039 * plan.pages + measuring);
    return {shape_.k <= small::kLargestHeap ? filtering + heaps : INFINITY, filtering + marks};
  }

  double group_scan() const {
    const double groups = std::min(rows_ / 4, 32000.0);
    const double measured = std::min(rows_, (k_ + 2) * 4 * std::ceil(rows_ / 128000));
    return 8500 + packing() + std::ceil(queries_ / 256) * 51 * width_ +
           (std::ceil(queries_ / 64) * 7.3e-4 + 4.5e-6 * queries_) * rows_ * width_ +
           3.2e-3 * queries_ * groups +
           std::ceil(queries_ / kProcessors) * (10e3 + measured * (23 + 0.15 * words_));
  }

  double tensor_filter() const {
    const double columns = queries_in(kTileSize);
    const double pairs =
        real(round_up(shape_.rows, kTileSize)) * columns * (shape_.pairs == Pairs::all ? 1 : 0.5);
    const double sampling = std::sqrt(rows_ * std::max(real(shape_.dim), 64.0) * k_);
    const double ranking =
        ranks_by_block(shape_) ? 13 * queries_ : 1.4 * queries_ + 1.3 * k_ * words_;
    return 43e3 + 21 * words_ + k_ * (230 + 0.91 * words_) + packing() +
           pairs * (1.3e-4 + 3.3e-6 * width_) + 9.6e-4 * columns * sampling + ranking +
           queries_ * (3.8e-3 * words_ + k_ * (0.17 + 6.9e-4 * words_));
  }

  /// Of brute force, once its queues are full.
  double exact_pair() const {
    return shape_.pairs == Pairs::all ? 5e-4 + 8.5e-5 * words_ : 7.5e-4 + 2.5e-5 * words_;
  }

  /// It is listed and then read alone, where brute force shares each row among queries.
  double candidate() const { return 0.1 + 1.2e-3 * words_; }

 private:
  double packing() const { return packs_rows_ ? 4e-4 * rows_ * (4 * words_ + 2 * width_) : 0; }
  double queries_in(int multiple) const { return real(round_up(shape_.queries, multiple)); }

  const SearchShape& shape_;
  bool packs_rows_;
  double rows_ = real(shape_.rows);
  double queries_ = real(shape_.queries);
  double k_ = real(shape_.k);
  double levels_ = std::log2(2 * k_);
  /// A word is 4 bytes. `words_` are those of a row, and `width_` its coordinates once packed.
  double value_words_ = shape_.value_bytes / 4.0;
  double words_ = real(shape_.dim) * value_words_;
  double width_ = real(round_up(shape_.dim, kSliceWidth));
};

}  // namespace

double cost_ns(PathKind path, const SearchShape& shape, bool packs_rows) {
  constexpr std::array kCosts = {&Costs::brute_force, &Costs::radix_select, &Costs::tiny_set,
                                 &Costs::small_set,   &Costs::group_scan,   &Costs::tensor_filter};
  return (Costs(shape, packs_rows).*kCosts.at(static_cast<std::size_t>(path)))();
}

bool ranks_by_block(const SearchShape& shape) {
  return shape.k > 256 || shape.queries <= 384 + shape.k * shape.dim * shape.value_bytes / 64;
}

bool keeps_heaps(const SearchShape& shape) {
  const auto [with_heaps, with_marks] = Costs(shape, false).small_set_both_ways();
  return with_heaps < with_marks;
}

TableTile table_tile(const SearchShape& shape, std::int64_t queries) {
  const std::array costs = Costs(shape, false).table_tiles(real(queries));
  return static_cast<TableTile>(std::ranges::min_element(costs) - costs.begin());
}

std::int64_t most_worth_measuring(const SearchShape& shape) {
  // Short of the break-even, since a list that overflows has been paid for in vain.
  const Costs costs(shape, false);
  return static_cast<std::int64_t>(0.7 * real(shape.rows) * costs.exact_pair() / costs.candidate());
}

}  // namespace bench::search::gpu
