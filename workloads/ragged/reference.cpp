// Walks the rows and compares each output element as it is reached, so that no second copy of the
// answer is held. Python's rules are stated afresh here: kernels use those in slice.hpp.
#include "workloads/ragged/reference.hpp"

#include <algorithm>
#include <vector>

#include "harness/core/error.hpp"
#include "harness/data/parallel.hpp"
#include "harness/define/checking.hpp"
#include "kernels/math.hpp"

namespace bench::ragged {
namespace {

using Kind = Slice::Kind;

constexpr std::int64_t kRowsPerBlock = 8192;

std::int64_t from_front(std::int64_t index, std::int64_t length) {
  return index >= 0 ? index : index + length;
}

template <class Index>
class Walk {
 public:
  Walk(const Arrays& inputs, const Slice& slice)
      : outer_(inputs.at("outer").as<Index>()),
        inner_(inputs.at("inner").as<Index>()),
        rows_(inputs.at("outer").size() - 1),
        slice_(slice) {}

  /// Calls `take(start, stop)` with the values that the slice takes from each list that it reaches.
  template <class Take>
  void row(std::int64_t row, const Take& take) const {
    const std::int64_t length = outer_[row + 1] - outer_[row];
    const Index* const lists = inner_ + outer_[row];
    if (slice_.kind == Kind::range) {
      const Range& range = slice_.range;
      const std::int64_t start = from_front(range.start, length);
      const std::int64_t stop = from_front(range.stop, length);
      std::int64_t at =
          range.step > 0 ? std::max<std::int64_t>(start, 0) : std::min(start, length - 1);
      for (; at >= 0 && at < length && (range.step > 0 ? at < stop : at > stop); at += range.step) {
        take(lists[at], lists[at + 1]);
      }
    } else if (slice_.kind == Kind::item) {
      for (std::int64_t list = 0; list < length; ++list) {
        const std::int64_t at = lists[list] + indexed(lists[list + 1] - lists[list], row, list);
        take(at, at + 1);
      }
    } else {
      const std::int64_t at = indexed(length, row, kWholeRow);
      take(lists[at], lists[at + 1]);
    }
  }

  /// What is taken before each block of rows, and last the total.
  std::vector<Taken> block_starts() const {
    std::vector<Taken> starts(ceil_div(rows_, kRowsPerBlock) + 1);
    for_each_block(rows_, kRowsPerBlock, [&](std::int64_t begin, std::int64_t end) {
      Taken taken;
      for (std::int64_t number = begin; number < end; ++number) {
        row(number, [&](std::int64_t start, std::int64_t stop) {
          ++taken.lists;
          taken.values += stop - start;
        });
      }
      starts[begin / kRowsPerBlock + 1] = taken;
    });
    for (std::size_t block = 1; block < starts.size(); ++block) {
      starts[block].lists += starts[block - 1].lists;
      starts[block].values += starts[block - 1].values;
    }
    return starts;
  }

 private:
  static constexpr std::int64_t kWholeRow = -1;

  std::int64_t indexed(std::int64_t length, std::int64_t row, std::int64_t list) const {
    const std::int64_t at = from_front(slice_.index, length);
    if (at < 0 || at >= length) throw past_end(length, row, list);
    return at;
  }

  UsageError past_end(std::int64_t length, std::int64_t row, std::int64_t list) const {
    const std::string place = list == kWholeRow ? "" : "list " + std::to_string(list) + " of ";
    return UsageError("the slice's index " + std::to_string(slice_.index) + " is past the end of " +
                      place + "row " + std::to_string(row) +
                      " (counting from 0), whose length is " + std::to_string(length) +
                      "; choose a slice that fits, or a range such as ':,:1'");
  }

  const Index* outer_;
  const Index* inner_;
  std::int64_t rows_;
  Slice slice_;
};

/// One output array, which the slice may lack. Elements are compared bit for bit.
template <class T>
class Output {
 public:
  Output(const Arrays& outputs, const char* name) : name_(name), array_(outputs.find(name)) {}

  template <class Text>
  void expect(std::int64_t position, T value, Verdict& verdict, const Text& text) const {
    if (array_ == nullptr || static_cast<const T*>(array_->data)[position] == value) return;
    verdict.count_broken(name_, *array_, position, text);
  }
  void expect(std::int64_t position, T value, Verdict& verdict) const {
    expect(position, value, verdict, [value] { return std::to_string(value); });
  }

 private:
  const char* name_;
  const Array* array_;
};

template <class Index>
class Sliced final : public Reference {
 public:
  Sliced(const Arrays& inputs, const Slice& slice)
      : inputs_(inputs), kind_(slice.kind), walk_(inputs, slice), starts_(walk_.block_starts()) {}

  Verdict check(const Arrays& outputs, double /*tolerance*/) const override {
    Verdict verdict;
    for (const char* name : {"row_offsets", "offsets"}) {
      Output<Index>(outputs, name).expect(0, 0, verdict);
    }
    const bool is_wide = size_of(inputs_.at("values").dtype) == 8;
    verdict.merge(check_blocks(inputs_.at("outer").size() - 1, kRowsPerBlock,
                               [&](std::int64_t begin, std::int64_t end, Verdict& part) {
                                 if (is_wide) {
                                   check_rows<std::uint64_t>(outputs, begin, end, part);
                                 } else {
                                   check_rows<std::uint32_t>(outputs, begin, end, part);
                                 }
                               }));
    return verdict;
  }

 private:
  template <class Word>
  void check_rows(const Arrays& outputs, std::int64_t begin, std::int64_t end,
                  Verdict& verdict) const {
    const Array& values = inputs_.at("values");
    const auto* const words = static_cast<const Word*>(values.data);
    const Output<Word> items(outputs, "items");
    const Output<Index> offsets(outputs, "offsets");
    const Output<Index> row_offsets(outputs, "row_offsets");
    const Output<Index> starts(outputs, "starts");
    const Output<Index> stops(outputs, "stops");
    Taken taken = starts_[begin / kRowsPerBlock];
    for (std::int64_t row = begin; row < end; ++row) {
      walk_.row(row, [&](std::int64_t start, std::int64_t stop) {
        if (kind_ == Kind::list_view) {
          starts.expect(row, start, verdict);
          stops.expect(row, stop, verdict);
          return;
        }
        ++taken.lists;
        if (kind_ != Kind::item) offsets.expect(taken.lists, taken.values + stop - start, verdict);
        for (std::int64_t at = start; at < stop; ++at) {
          items.expect(taken.values++, words[at], verdict, [&] { return values.element_text(at); });
        }
      });
      (kind_ == Kind::item ? offsets : row_offsets).expect(row + 1, taken.lists, verdict);
    }
  }

  Arrays inputs_;
  Kind kind_;
  Walk<Index> walk_;
  std::vector<Taken> starts_;
};

bool has_wide_offsets(const Arrays& inputs) { return inputs.at("outer").dtype == DType::i64; }

}  // namespace

Taken count_taken(const Arrays& inputs, const Slice& slice) {
  if (has_wide_offsets(inputs)) return Walk<std::int64_t>(inputs, slice).block_starts().back();
  return Walk<std::int32_t>(inputs, slice).block_starts().back();
}

std::unique_ptr<Reference> make_reference(const Arrays& inputs, const Slice& slice) {
  if (has_wide_offsets(inputs)) return std::make_unique<Sliced<std::int64_t>>(inputs, slice);
  return std::make_unique<Sliced<std::int32_t>>(inputs, slice);
}

}  // namespace bench::ragged
