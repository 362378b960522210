// Every packed slice but `:,:,I` is one job: given a sequence of spans, write their offsets and
// their elements end to end. These are the sequences, for the tuned CPU and GPU code alike. Each
// has
//   span(i)       where the i-th span starts, and its length
//   step          the distance between the positions of a span
//   at(position)  the element there
#pragma once

#include <cstdint>
#include <type_traits>

#include "workloads/ragged/workload.hpp"

namespace bench::ragged {

/// Position arithmetic may wrap on the way to a position that exists.
template <class Index>
using Position = std::make_unsigned_t<Index>;

template <class Index>
struct Span {
  Position<Index> first;
  Position<Index> length;
};

/// Entry `index` of each group, counted from the group's end if negative.
template <class Index>
class EntryOfEach {
 public:
  EntryOfEach(const Index* offsets, std::int64_t index)
      : bounds_(index < 0 ? offsets + 1 : offsets), index_(static_cast<Index>(index)) {}

  constexpr Index operator[](std::int64_t group) const { return bounds_[group] + index_; }

 private:
  const Index* bounds_;
  Index index_;
};

/// The values of lists[0], lists[1] and so on.
template <class Index, class Word, class Lists>
struct ValueSpans {
  using Offset = Index;
  using Element = Word;
  static constexpr Position<Index> step = 1;

  Lists lists;
  const Index* inner;
  const Word* values;
  std::int64_t value_count;

  constexpr Span<Index> span(std::int64_t i) const {
    const Index* const bounds = inner + lists[i];
    return {Position<Index>(bounds[0]), Position<Index>(bounds[1] - bounds[0])};
  }
  constexpr Word at(Position<Index> position) const { return values[position]; }
};

template <class Index, class Word, class Lists>
ValueSpans<Index, Word, Lists> values_of(Lists lists, const Data<Index, Word>& data,
                                         const Sizes& sizes) {
  return {lists, data.inner, data.values, sizes.values};
}

/// The numbers of the lists that a range keeps of each row.
template <class Index>
struct KeptListSpans {
  using Offset = Index;
  using Element = Index;

  const Index* outer;
  Range range;
  Position<Index> step = range.step;

  constexpr Span<Index> span(std::int64_t row) const {
    const std::int64_t length = outer[row + 1] - outer[row];
    return {Position<Index>(outer[row] + range.first(length)),
            Position<Index>(range.count(length))};
  }
  constexpr Index at(Position<Index> position) const { return static_cast<Index>(position); }
};

}  // namespace bench::ragged
