#include "harness/data/generate.hpp"

#include <cstring>

namespace bench {

Array rotate_rows(const Array& array) {
  Array rotated(array.dtype, array.shape);
  if (array.size() == 0) return rotated;
  const auto* const source = static_cast<const std::byte*>(array.data);
  auto* const target = static_cast<std::byte*>(rotated.data);
  const std::int64_t row_bytes = array.bytes() / array.shape[0];
  const std::int64_t rest = array.bytes() - row_bytes;
  for_each_block(rest, 16 * kLightBlock, [&](std::int64_t begin, std::int64_t end) {
    std::memcpy(target + begin, source + row_bytes + begin, end - begin);
  });
  std::memcpy(target + rest, source, row_bytes);
  return rotated;
}

}  // namespace bench
