// The vector files of nearest-neighbour data sets: TEXMEX's .fvecs and big-ann-benchmarks' .fbin.

#include <fmt/core.h>

#include "harness/core/error.hpp"
#include "harness/data/formats/readers.hpp"

namespace bench::formats {

Array read_vecs(ByteStream stream, DType dtype) {
  const std::int64_t bytes = stream.left();
  const std::int64_t dim = stream.number<std::int32_t>();
  if (dim <= 0) throw UsageError(fmt::format("row 1 claims {} elements", dim));
  const std::int64_t row_bytes = dim * size_of(dtype);
  const std::int64_t stored_bytes = row_bytes + std::int64_t{sizeof(std::int32_t)};
  const std::int64_t rows = bytes / stored_bytes;

  Array array = make_array({dtype, {rows, dim}});
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t length = row == 0 ? dim : stream.number<std::int32_t>();
    if (length != dim) {
      throw UsageError(
          fmt::format("row {} claims {} elements, but row 1 has {}", row + 1, length, dim));
    }
    stream.read(static_cast<char*>(array.data) + row * row_bytes, row_bytes);
  }
  if (rows * stored_bytes != bytes) {
    throw UsageError(
        fmt::format("it is cut short in row {}: {} elements of {} take {} bytes, and {} follow",
                    rows + 1, dim, to_string(dtype), stored_bytes, bytes % stored_bytes));
  }
  return array;
}

Array read_bin(ByteStream stream, DType dtype) {
  const std::int64_t rows = stream.number<std::uint32_t>();
  std::int64_t dim = stream.number<std::uint32_t>();
  // Some writers give each size 64 bits. What was just read as `dim` is then the top of `rows`.
  if (dim == 0 && stream.left() >= 8) dim = stream.number<std::int64_t>();
  if (dim < 0) throw UsageError(fmt::format("its header claims rows of {} elements", dim));
  const ArraySpec spec{dtype, {rows, dim}};
  if (spec.bytes() != stream.left()) {
    std::string message =
        fmt::format("its header promises {} rows of {} {}, or {} bytes, and {} follow", rows, dim,
                    to_string(dtype), spec.bytes(), stream.left());
    // The billion-row sets are often fetched in part.
    if (spec.bytes() > stream.left() && stream.left() % (dim * size_of(dtype)) == 0) {
      message += fmt::format("; if it was cropped on purpose, write {} into its first four bytes",
                             stream.left() / (dim * size_of(dtype)));
    }
    throw UsageError(message);
  }
  Array array = make_array(spec);
  stream.read(array.data, array.bytes());
  return array;
}

}  // namespace bench::formats
