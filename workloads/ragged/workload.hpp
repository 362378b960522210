// Slicing lists of lists, as an implementation sees it. Row r holds the lists from outer[r] up to
// outer[r + 1], and list l holds the values from inner[l] up to inner[l + 1].
//
//   in   outer[rows + 1], inner[lists + 1], values[values]
//   out  list       offsets[rows + 1], items[items]
//        list_view  starts[rows], stops[rows]
//        item       offsets[rows + 1], items[items]
//        range      row_offsets[rows + 1], offsets[selected + 1], items[items]
//
// All offsets, in and out, have one type Index, int32 or int64: where the user's two differ, the
// harness has widened one. Offsets never fall, need not start at 0, and point inside the next
// array. The slice's index is inside every row (or list) that it applies to. Values are integers or
// floats of 4 or 8 bytes, which an implementation moves as Word, uint32 or uint64.
//
// An implementation that has these stages publishes them for `bench diff`, as Index, in this order:
//   carry[selected]                    the number of each selected list, in output order
//   starts[selected], stops[selected]  inner[carry] and inner[carry + 1]
//   offsets                            the output of that name, where there is one
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "harness/core/implementation.hpp"
#include "workloads/ragged/slice.hpp"

namespace bench::ragged {

/// Any count may be 0.
struct Sizes {
  Slice slice;
  std::int64_t rows;
  /// These two include what no row uses.
  std::int64_t lists;
  std::int64_t values;
  /// The lists that the slice reaches: one for each row, or all of them for Kind::item.
  std::int64_t selected;
  /// 0 for a view.
  std::int64_t items;
};

inline Sizes sizes_of(const Problem& problem) {
  const Slice slice = slice_of(problem.params);
  const std::int64_t rows = problem.inputs.at("outer").size() - 1;
  const ArraySpec* packed = problem.outputs.find("items");
  const std::int64_t items = packed != nullptr ? packed->size() : 0;
  std::int64_t selected = rows;
  if (slice.kind == Slice::Kind::item) selected = items;
  if (slice.kind == Slice::Kind::range) selected = problem.outputs.at("offsets").size() - 1;
  return {.slice = slice,
          .rows = rows,
          .lists = problem.inputs.at("inner").size() - 1,
          .values = problem.inputs.at("values").size(),
          .selected = selected,
          .items = items};
}

/// The arrays of a call; outputs that the slice lacks are null. Can be passed to a CUDA kernel.
template <class Index, class Word>
struct Data {
  const Index* outer;
  const Index* inner;
  const Word* values;
  Index* row_offsets;
  Index* offsets;
  Index* starts;
  Index* stops;
  Word* items;
};

template <class Index, class Word>
Data<Index, Word> data_of(const Call& call) {
  const auto output = [&](std::string_view name) {
    const ArrayView* array = call.outputs.find(name);
    return array != nullptr ? array->data : nullptr;
  };
  return {.outer = call.input<Index>("outer"),
          .inner = call.input<Index>("inner"),
          .values = static_cast<const Word*>(call.inputs.at("values").data),
          .row_offsets = static_cast<Index*>(output("row_offsets")),
          .offsets = static_cast<Index*>(output("offsets")),
          .starts = static_cast<Index*>(output("starts")),
          .stops = static_cast<Index*>(output("stops")),
          .items = static_cast<Word*>(output("items"))};
}

/// Does nothing unless the call is traced.
template <class Index>
void publish_stage(const Call& call, std::string_view name, Index* stage, std::int64_t count) {
  if (call.publish) call.publish(name, ArrayView({dtype_of<Index>(), {count}}, stage));
}

/// The set-up of `Typed<Index, Word>`, by the types of the inputs.
template <template <class, class> class Typed>
std::unique_ptr<Kernel> setup_by_types(const Problem& problem) {
  const bool is_wide_index = problem.inputs.at("outer").dtype == DType::i64;
  const bool is_wide_word = size_of(problem.inputs.at("values").dtype) == 8;
  if (is_wide_index) {
    if (is_wide_word) return std::make_unique<Typed<std::int64_t, std::uint64_t>>(problem);
    return std::make_unique<Typed<std::int64_t, std::uint32_t>>(problem);
  }
  if (is_wide_word) return std::make_unique<Typed<std::int32_t, std::uint64_t>>(problem);
  return std::make_unique<Typed<std::int32_t, std::uint32_t>>(problem);
}

}  // namespace bench::ragged
