#include "harness/data/convert.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "harness/data/parallel.hpp"

namespace bench {
namespace {

/// Small enough that the doubles between two types stay in the cache.
constexpr std::int64_t kConversionBlock = 1 << 14;

int parts_of(DType dtype) { return is_complex(dtype) ? 2 : 1; }

bool is_wide_integer(DType dtype) { return is_integer(dtype) && size_of(dtype) == 8; }

/// The elements from `begin` to `end`, with both parts of complex ones.
std::vector<double> widened(const ArrayView& array, std::int64_t begin, std::int64_t end) {
  std::vector<double> values((end - begin) * parts_of(array.dtype));
  to_doubles(part_type(array.dtype), array.address_of(begin), std::ssize(values), values.data());
  return values;
}

}  // namespace

std::optional<std::int64_t> first_unfit(const ArrayView& array, DType dtype) {
  if (array.dtype == dtype) return std::nullopt;
  const std::int64_t size = array.size();
  const int parts = parts_of(array.dtype);
  std::vector<std::int64_t> first_of_block(size / kConversionBlock + 1, size);
  for_each_block(size, kConversionBlock, [&](std::int64_t begin, std::int64_t end) {
    const std::vector<double> values = widened(array, begin, end);
    const auto fits = [&](std::int64_t i) {
      if (is_wide_integer(array.dtype)) return can_hold(dtype, array.number(begin + i));
      const bool is_lost = i % parts == 1 && !is_complex(dtype);
      return is_lost ? values[i] == 0 : can_hold(dtype, values[i]);
    };
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      if (fits(i)) continue;
      first_of_block[begin / kConversionBlock] = begin + i / parts;
      return;
    }
  });
  const std::int64_t first = std::ranges::min(first_of_block);
  return first < size ? std::optional(first) : std::nullopt;
}

Array converted(const Array& array, DType dtype) {
  if (array.dtype == dtype) return array;
  Array result(dtype, array.shape);
  if (is_wide_integer(array.dtype) && is_wide_integer(dtype)) {  // A double would round them.
    std::memcpy(result.data, array.data, array.bytes());
    return result;
  }
  for_each_block(array.size(), kConversionBlock, [&](std::int64_t begin, std::int64_t end) {
    std::vector<double> values = widened(array, begin, end);
    const int from = parts_of(array.dtype), to = parts_of(dtype);
    if (from != to) {
      std::vector<double> real_parts((end - begin) * to);
      for (std::int64_t i = 0; i < end - begin; ++i) real_parts[i * to] = values[i * from];
      values = std::move(real_parts);
    }
    from_doubles(part_type(dtype), values.data(), std::ssize(values), result.address_of(begin));
  });
  return result;
}

}  // namespace bench
