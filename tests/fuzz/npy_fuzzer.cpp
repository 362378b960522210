#include "harness/data/formats/npy.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/fuzz/stream.hpp"

using namespace bench;

/// Whatever is read can be written, and then reads the same.
void fuzz(std::string_view bytes) {
  const Array array = formats::read_npy(stream_of(bytes), true);
  const std::string written =
      formats::npy_header(array) + std::string(static_cast<char*>(array.data), array.bytes());
  const Array again = formats::read_npy(stream_of(written), false);
  require(again.dtype == array.dtype && again.shape == array.shape);
  require(std::memcmp(again.data, array.data, array.bytes()) == 0);
}
