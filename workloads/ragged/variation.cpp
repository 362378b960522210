#include "workloads/ragged/variation.hpp"

#include <cstring>

#include "harness/data/parallel.hpp"
#include "harness/data/random.hpp"

namespace bench::ragged {
namespace {

template <class Word>
Array with_bits_flipped(const Array& values, Word bits) {
  Array flipped(values.dtype, values.shape);
  const auto* const source = static_cast<const Word*>(values.data);
  auto* const target = static_cast<Word*>(flipped.data);
  for_each_block(values.size(), kLightBlock, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) target[i] = source[i] ^ bits;
  });
  return flipped;
}

/// Offsets in which the sequences from `first` up to `last` keep their lengths, but start from the
/// one at `middle`: 0 3 3 5 from its second becomes 0 0 2 5.
template <class Index>
Array rotated(const Array& array, std::int64_t first, std::int64_t middle, std::int64_t last) {
  const Array result = array.clone();
  const Index* const offsets = array.as<Index>();
  auto* const target = result.as<Index>() + first;
  const std::int64_t moved_up = last - middle;
  for_each_block(last - first, kLightBlock, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      target[i] = i < moved_up ? offsets[middle + i] - (offsets[middle] - offsets[first])
                               : offsets[first + i - moved_up] + (offsets[last] - offsets[middle]);
    }
  });
  return result;
}

template <class Index>
Arrays with_rows_rotated(const Arrays& inputs, const Random& random) {
  const Index* const outer = inputs.at("outer").as<Index>();
  const std::int64_t rows = inputs.at("outer").size() - 1;
  if (rows < 2) return {};
  const std::int64_t middle = 1 + random.below(rows - 1, 0);
  return {{"outer", rotated<Index>(inputs.at("outer"), 0, middle, rows)},
          {"inner", rotated<Index>(inputs.at("inner"), outer[0], outer[middle], outer[rows])}};
}

}  // namespace

Arrays varied(const Arrays& inputs, std::uint64_t round) {
  const Random random(round);
  Arrays replaced;
  for (const auto& [name, offsets] : inputs.at("outer").dtype == DType::i64
                                         ? with_rows_rotated<std::int64_t>(inputs, random)
                                         : with_rows_rotated<std::int32_t>(inputs, random)) {
    if (std::memcmp(offsets.data, inputs.at(name).data, offsets.bytes()) != 0) {
      replaced.set(name, offsets);
    }
  }
  // Low bits alone, so that a float stays as finite as it was.
  const auto bits = static_cast<std::uint32_t>(1 + random.below(1 << 20, 1));
  const Array& values = inputs.at("values");
  replaced.set("values", size_of(values.dtype) == 8 ? with_bits_flipped<std::uint64_t>(values, bits)
                                                    : with_bits_flipped(values, bits));
  return replaced;
}

}  // namespace bench::ragged
