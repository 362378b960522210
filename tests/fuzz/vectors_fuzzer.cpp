#include "harness/data/formats/readers.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/fuzz/stream.hpp"

using namespace bench;

/// The first byte picks the format. What is read accounts for every other byte.
void fuzz(std::string_view bytes) {
  if (bytes.empty()) return;
  const bool is_vecs = (bytes[0] & 1) != 0;
  const DType dtype = (bytes[0] & 2) != 0 ? DType::u8 : DType::f32;
  bytes.remove_prefix(1);
  const Array array = (is_vecs ? formats::read_vecs : formats::read_bin)(stream_of(bytes), dtype);
  require(array.bytes() + (is_vecs ? 4 * array.shape[0] : 8) == std::ssize(bytes));
}
