#include "tests/fuzz/fuzz.hpp"
#include "workloads/ragged/slice.hpp"

using namespace bench;

/// A range that is accepted stays inside a sequence of any length.
void fuzz(std::string_view bytes) {
  if (bytes.empty()) return;
  const ragged::Slice slice = ragged::slice_of(
      {{"form", bytes[0] == 'V' ? "view" : "packed"}, {"slice", std::string(bytes.substr(1))}});
  for (const std::int64_t length : {0L, 1L, 7L, 1L << 40}) {
    ragged::position_of(slice.index, length);
    const std::int64_t count = slice.range.count(length);
    if (count == 0) continue;
    const std::int64_t first = slice.range.first(length);
    const std::int64_t last = first + (count - 1) * slice.range.step;
    require(count > 0 && first >= 0 && first < length && last >= 0 && last < length);
  }
}
