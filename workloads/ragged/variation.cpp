#include "workloads/ragged/variation.hpp"

#include <algorithm>

#include "harness/data/parallel.hpp"
#include "workloads/ragged/spans.hpp"

namespace bench::ragged {
namespace {

template <class Word>
Array with_lowest_bits_flipped(const Array& values) {
  Array flipped(values.dtype, values.shape);
  const auto* const source = static_cast<const Word*>(values.data);
  auto* const target = static_cast<Word*>(flipped.data);
  for_each_block(values.size(), kLightBlock, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) target[i] = source[i] ^ 1;
  });
  return flipped;
}

/// Each row keeps the lengths of its lists and their order. What no row uses stays in place.
template <class Index>
Arrays with_rows_reversed(const Array& outer_array, const Array& inner_array) {
  Arrays reversed{{"outer", outer_array.clone()}, {"inner", inner_array.clone()}};
  const Index* const outer = outer_array.as<Index>();
  const Index* const inner = inner_array.as<Index>();
  auto* const new_outer = reversed.at("outer").as<Index>();
  auto* const new_inner = reversed.at("inner").as<Index>();
  const std::int64_t rows = outer_array.size() - 1;
  for_each_block(rows, kLightBlock, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      // What followed the row now comes before it.
      const Index first_list = outer[0] + (outer[rows] - outer[row + 1]);
      const Index first_value = inner[outer[0]] + (inner[outer[rows]] - inner[outer[row + 1]]);
      new_outer[rows - 1 - row] = first_list;
      const Index* const lists = inner + outer[row];
      for (Index list = 0; list < outer[row + 1] - outer[row]; ++list) {
        new_inner[first_list + list] = first_value + (lists[list] - lists[0]);
      }
    }
  });
  return reversed;
}

template <class Index>
bool have_same_view(const Arrays& some, const Arrays& others, std::int64_t index) {
  const EntryOfEach<Index> lists(some.at("outer").as<Index>(), index);
  const EntryOfEach<Index> other_lists(others.at("outer").as<Index>(), index);
  const Index* const inner = some.at("inner").as<Index>();
  const Index* const other_inner = others.at("inner").as<Index>();
  const std::int64_t rows = some.at("outer").size() - 1;
  for (std::int64_t row = 0; row < rows; ++row) {
    const Index* const bounds = inner + lists[row];
    if (!std::equal(bounds, bounds + 2, other_inner + other_lists[row])) return false;
  }
  return true;
}

template <class Index>
Arrays varied_with(const Arrays& inputs, const Slice& slice) {
  Arrays replaced = with_rows_reversed<Index>(inputs.at("outer"), inputs.at("inner"));
  if (slice.kind == Slice::Kind::list_view) {
    return have_same_view<Index>(inputs, replaced, slice.index) ? Arrays() : replaced;
  }
  const Array& values = inputs.at("values");
  if (values.size() == 0) return {};
  replaced.set("values", size_of(values.dtype) == 8
                             ? with_lowest_bits_flipped<std::uint64_t>(values)
                             : with_lowest_bits_flipped<std::uint32_t>(values));
  return replaced;
}

}  // namespace

Arrays varied(const Arrays& inputs, const Slice& slice) {
  return inputs.at("outer").dtype == DType::i64 ? varied_with<std::int64_t>(inputs, slice)
                                                : varied_with<std::int32_t>(inputs, slice);
}

}  // namespace bench::ragged
