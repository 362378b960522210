#include "workloads/ragged/patterns.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "harness/core/error.hpp"
#include "harness/data/generate.hpp"
#include "harness/data/random.hpp"
#include "kernels/math.hpp"
#include "workloads/ragged/slice.hpp"

namespace bench::ragged {
namespace {

enum class Pattern { repeated, random, skewed, giant };

// Each choice is among this many lengths, from the shortest that the slice allows.
constexpr std::int64_t kRowLengths = 4;
constexpr std::int64_t kRandomListLengths = 8;
constexpr std::int64_t kSkewedListLengths = 3;
constexpr std::int64_t kLongListLengths = 24'576;
constexpr std::int64_t kListsPerLongList = 4096;

constexpr std::int64_t kGiantRow = 20'011;
constexpr std::int64_t kGiantList = 100'003;

/// The lengths of rows and lists. Every pattern but `repeated` makes them long enough for the
/// slice.
class Lengths {
 public:
  explicit Lengths(const Params& params)
      : rows_(params.integer("rows")),
        by_row_(Random(params.integer("seed")).fork(0)),
        by_list_(by_row_.fork(1)),
        by_lot_(by_row_.fork(2)) {
    const std::vector<std::string> names = pattern_names();
    pattern_ =
        static_cast<Pattern>(std::ranges::find(names, params.text("pattern")) - names.begin());
    const Slice slice = slice_of(params);
    const std::int64_t needed = slice.index < 0 ? -slice.index : slice.index + 1;
    if (slice.kind == Slice::Kind::item) {
      shortest_list_ = needed;
    } else if (slice.kind != Slice::Kind::range) {
      shortest_row_ = needed;
    }
  }

  std::int64_t of_row(std::int64_t row) const {
    if (pattern_ == Pattern::repeated) return row < rows_ / 2 ? 3 : 1;
    if (pattern_ == Pattern::giant && row == rows_ / 2) return shortest_row_ + kGiantRow;
    return shortest_row_ + by_row_.below(kRowLengths, row);
  }

  /// `middle` is the first list of the middle row.
  std::int64_t of_list(std::int64_t list, std::int64_t middle) const {
    if (pattern_ == Pattern::repeated) return list < middle ? std::array{3, 0, 2}[list % 3] : 2;
    if (pattern_ == Pattern::random) {
      return shortest_list_ + by_list_.below(kRandomListLengths, list);
    }
    if (pattern_ == Pattern::skewed) {
      const bool is_long = by_lot_.below(kListsPerLongList, list) == 0;
      return shortest_list_ + (is_long ? by_list_.below(kLongListLengths, list)
                                       : by_list_.below(kSkewedListLengths, list));
    }
    const bool is_giant = list == middle || list == middle + of_row(rows_ / 2) - 1;
    return shortest_list_ + (is_giant ? kGiantList : 0);
  }

  Extent extent() const {
    const auto rows = static_cast<double>(rows_);
    if (pattern_ == Pattern::repeated) return {.lists = 2 * rows, .values = 3.5 * rows};
    // At any size that could fill a memory, sums stay well within this of their means.
    constexpr double kMargin = 1.05;
    const double lists = kMargin * rows * (shortest_row_ + (kRowLengths - 1) / 2.0) + kGiantRow;
    const double skewed_mean =
        (kSkewedListLengths - 1 + double{kLongListLengths} / kListsPerLongList) / 2;
    const double mean = pattern_ == Pattern::random   ? (kRandomListLengths - 1) / 2.0
                        : pattern_ == Pattern::skewed ? skewed_mean
                                                      : 0;
    return {.lists = lists, .values = lists * (shortest_list_ + mean) + 2 * kGiantList};
  }

 private:
  std::int64_t rows_;
  Pattern pattern_ = Pattern::repeated;
  Random by_row_;
  Random by_list_;
  Random by_lot_;
  std::int64_t shortest_row_ = 0;
  std::int64_t shortest_list_ = 0;
};

/// The count + 1 offsets, from `first`, of sequences of `length(0)`, `length(1)` and so on.
template <class Index, class Length>
Array offsets_of(std::int64_t first, std::int64_t count, const Length& length) {
  std::vector<std::int64_t> block_starts(ceil_div(count, kLightBlock) + 1, first);
  for_each_block(count, kLightBlock, [&](std::int64_t begin, std::int64_t end) {
    std::int64_t sum = 0;
    for (std::int64_t i = begin; i < end; ++i) sum += length(i);
    block_starts[begin / kLightBlock + 1] = sum;
  });
  std::partial_sum(block_starts.begin(), block_starts.end(), block_starts.begin());
  if (block_starts.back() > std::numeric_limits<Index>::max()) {
    throw UsageError("offsets would reach " + std::to_string(block_starts.back()) +
                     ", which is beyond int32; use --set index_type=int64");
  }
  Array array(dtype_of<Index>(), {count + 1});
  Index* const offsets = array.as<Index>();
  offsets[0] = first;
  for_each_block(count, kLightBlock, [&](std::int64_t begin, std::int64_t end) {
    std::int64_t offset = block_starts[begin / kLightBlock];
    for (std::int64_t i = begin; i < end; ++i) offsets[i + 1] = offset += length(i);
  });
  return array;
}

/// Values that differ from one another and from their positions.
Array generate_values(DType dtype, std::int64_t count) {
  return with_type(dtype, [&]<class T>() {
    // A float stops telling neighbours apart beyond 2^24, so its values start again before that.
    const std::int64_t mask = std::is_same_v<T, float> ? (1 << 20) - 1 : -1;
    return generate<T>({count}, [=](std::int64_t i) { return 11 * ((i & mask) + 1); });
  });
}

template <class Index>
Arrays generate_with(const Params& params) {
  const Lengths lengths(params);
  const std::int64_t rows = params.integer("rows");
  const std::int64_t unused = params.integer("unused");
  const Array outer =
      offsets_of<Index>(unused, rows, [&](std::int64_t row) { return lengths.of_row(row); });
  const std::int64_t used = outer.as<Index>()[rows] - unused;
  const std::int64_t middle = outer.as<Index>()[rows / 2] - unused;
  const Array inner = offsets_of<Index>(unused, used + 2 * unused, [&](std::int64_t list) {
    return list < unused || list >= unused + used ? 1 : lengths.of_list(list - unused, middle);
  });
  const std::int64_t values = inner.values<Index>().back() + unused;
  return {{"outer", outer},
          {"inner", inner},
          {"values", generate_values(parse_dtype(params.text("value_type")), values)}};
}

}  // namespace

std::vector<std::string> pattern_names() { return {"repeated", "random", "skewed", "giant"}; }

Extent estimate_extent(const Params& params) {
  const Extent used = Lengths(params).extent();
  const double unused = params.real("unused");
  return {.lists = used.lists + 2 * unused, .values = used.values + 4 * unused};
}

Arrays generate_lists(const Params& params) {
  if (params.text("index_type") == "int64") return generate_with<std::int64_t>(params);
  return generate_with<std::int32_t>(params);
}

}  // namespace bench::ragged
