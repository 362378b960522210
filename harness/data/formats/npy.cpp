// The format: https://numpy.org/doc/stable/reference/generated/numpy.lib.format.html

#include "harness/data/formats/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "harness/core/error.hpp"
#include "harness/core/text.hpp"
#include "kernels/math.hpp"

namespace bench::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::int64_t kLongestHeader = 1 << 16;

struct Header {
  /// NumPy's letter. S (bytes) and U (UTF-32) are text, and the others have a `dtype`.
  char kind = 0;
  DType dtype = DType::u8;
  std::int64_t item_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

/// NumPy lacks bf16 and fp8, and saves them as raw bytes: V2 and V1. bench does too, so that NumPy
/// loads its files, and names the type in a comment that ends the header.
std::string letter_and_size(DType dtype) {
  const bool is_foreign = dtype == DType::bf16 || dtype == DType::f8e4m3 || dtype == DType::f8e5m2;
  return (is_foreign ? 'V' : info_of(dtype).name.front()) + std::to_string(size_of(dtype));
}

std::optional<DType> type_of(const std::string& descr, std::string_view dict) {
  // ml_dtypes saves f8e5m2 as f1.
  if (descr == "f1" || (descr == "V1" && trim(dict).ends_with("# f8e5m2"))) return DType::f8e5m2;
  for (const TypeInfo& type : kTypes) {
    if (letter_and_size(parse_dtype(type.name)) == descr) return parse_dtype(type.name);
  }
  return std::nullopt;
}

UsageError bad_header(std::string_view key) {
  return UsageError(fmt::format("its header has no readable '{}'", key));
}

/// What follows `key:` in the header, which is a Python dict in any order and spacing.
std::string_view after_key(std::string_view dict, std::string_view key) {
  const std::size_t at = dict.find(key);
  const std::size_t colon = dict.find(':', at);
  if (colon == std::string_view::npos) throw bad_header(key);
  return trim(dict.substr(colon + 1));
}

void parse_type(std::string_view dict, Header& header) {
  const std::string_view text = after_key(dict, "descr");
  if (text.starts_with('[')) {
    throw UsageError("it holds records with named fields; save a plain array of numbers");
  }
  const std::size_t end = text.find_first_of("'\"", 1);
  if (end == std::string_view::npos || end < 3) throw bad_header("descr");
  const std::string_view descr = text.substr(1, end - 1);
  const bool has_order = descr.find_first_of("<>|=") == 0;
  const char kind = descr[has_order ? 1 : 0];
  const std::int64_t size = parse_integer(descr.substr(has_order ? 2 : 1)).value_or(0);
  if (kind == 'O') {
    throw UsageError("it holds pickled Python objects; save array.astype(float) or .astype(str)");
  }
  const std::optional<DType> dtype = type_of(kind + std::to_string(size), dict);
  const bool is_text = (kind == 'S' || kind == 'U') && size > 0 && size <= kLongestHeader;
  if (!dtype && !is_text) {
    throw UsageError(
        fmt::format("its type {} is no integer or float of up to 8 bytes, nor a pair of floats",
                    excerpt(descr)));
  }
  header.dtype = dtype.value_or(header.dtype);
  header.kind = kind;
  header.item_bytes = kind == 'U' ? 4 * size : size;
  header.big_endian = descr.front() == '>';
}

Shape parse_shape(std::string_view text) {
  const std::size_t end = text.find(')');
  if (!text.starts_with('(') || end == std::string_view::npos) throw bad_header("shape");
  std::vector<std::string> parts = split(text.substr(1, end - 1), ',');
  if (trim(parts.back()).empty()) parts.pop_back();
  Shape shape;
  for (const std::string& part : parts) {
    std::string_view digits = trim(part);
    if (digits.ends_with('L')) digits.remove_suffix(1);  // Python 2 wrote 3L.
    shape.push_back(parse_integer(digits).value_or(-1));
    if (shape.back() < 0) throw bad_header("shape");
  }
  return shape;
}

Header read_header(ByteStream& stream) {
  const std::string magic = stream.text(std::min<std::int64_t>(kMagic.size(), stream.left()));
  if (magic.starts_with("PK")) throw UsageError("it is a zip archive; name it .npz");
  if (magic != kMagic) throw UsageError("it is not a .npy file: it starts with " + excerpt(magic));
  const int major = stream.number<std::uint8_t>();
  const int minor = stream.number<std::uint8_t>();
  if (major < 1 || major > 3) {
    throw UsageError(fmt::format("it is .npy version {}.{}; bench reads 1 to 3", major, minor));
  }
  const std::int64_t length =
      major == 1 ? stream.number<std::uint16_t>() : stream.number<std::uint32_t>();
  if (length > kLongestHeader) {
    throw UsageError(fmt::format("its header claims to be {} long", bytes_text(length)));
  }
  const std::string dict = stream.text(length);

  Header header;
  parse_type(dict, header);
  header.shape = parse_shape(after_key(dict, "shape"));
  const std::string_view order = after_key(dict, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False")) throw bad_header("fortran_order");
  header.fortran_order = order.starts_with("True") && header.shape.size() > 1;
  return header;
}

void require_exact_size(const Header& header, std::int64_t bytes) {
  const std::int64_t count = ArraySpec{DType::u8, header.shape}.size();
  const std::string claim =
      fmt::format("its header promises {} elements of {} bytes, and {} bytes follow",
                  shape_text(header.shape), header.item_bytes, bytes);
  if (count > bytes / header.item_bytes) throw UsageError("it is cut short: " + claim);
  if (count * header.item_bytes < bytes) {
    throw UsageError("it holds more than one array: " + claim + "; save each to its own file");
  }
}

/// Walks the row-major positions of an array's elements in the order in which they are stored.
class StoredOrder {
 public:
  /// For an array that is not empty.
  explicit StoredOrder(const Header& header) {
    std::int64_t stride = 1;
    for (auto extent = header.shape.rbegin(); extent != header.shape.rend(); ++extent) {
      axes_.push_back({*extent, stride});
      stride *= *extent;
    }
    if (header.fortran_order) std::ranges::reverse(axes_);
  }

  std::int64_t next() {
    const std::int64_t current = position_;
    for (Axis& axis : axes_) {
      position_ += axis.stride;
      if (++axis.index < axis.extent) break;
      position_ -= axis.stride * axis.extent;
      axis.index = 0;
    }
    return current;
  }

 private:
  struct Axis {
    std::int64_t extent;
    std::int64_t stride;
    std::int64_t index = 0;
  };

  std::vector<Axis> axes_;
  std::int64_t position_ = 0;
};

/// Calls `place(position, bytes)` for each element, through a buffer that stays small.
template <class Place>
void for_each_element(ByteStream& stream, const Header& header, const Place& place) {
  if (stream.left() == 0) return;
  const std::int64_t chunk_bytes = round_up(1 << 20, header.item_bytes);
  StoredOrder order(header);
  while (stream.left() > 0) {
    std::string chunk = stream.text(std::min(chunk_bytes, stream.left()));
    for (std::size_t at = 0; at < chunk.size(); at += header.item_bytes) {
      place(order.next(), &chunk[at]);
    }
  }
}

Array read_numbers(ByteStream& stream, const Header& header) {
  Array array = make_array({header.dtype, header.shape});
  if (!header.big_endian && !header.fortran_order) {
    stream.read(array.data, array.bytes());
    return array;
  }
  const std::int64_t part_bytes = size_of(part_type(header.dtype));
  for_each_element(stream, header, [&](std::int64_t position, char* bytes) {
    for (std::int64_t at = 0; header.big_endian && at < header.item_bytes; at += part_bytes) {
      std::reverse(bytes + at, bytes + at + part_bytes);
    }
    std::memcpy(array.address_of(position), bytes, header.item_bytes);
  });
  return array;
}

Array read_strings(ByteStream& stream, const Header& header) {
  std::vector<std::string> labels(stream.left() / header.item_bytes);
  for_each_element(stream, header, [&](std::int64_t position, char* bytes) {
    // Big-endian UTF-32, padded with zeros, sorts bytewise as its text does.
    if (header.kind == 'U' && !header.big_endian) {
      for (std::int64_t at = 0; at < header.item_bytes; at += 4) {
        std::reverse(bytes + at, bytes + at + 4);
      }
    }
    labels[position].assign(bytes, header.item_bytes);
  });
  return number_labels(labels, header.shape);
}

}  // namespace

Array read_npy(ByteStream stream, bool are_labels) {
  const Header header = read_header(stream);
  require_exact_size(header, stream.left());
  if (header.kind == 'S' || header.kind == 'U') {
    if (!are_labels) throw UsageError("it holds text, which only labels may be");
    return read_strings(stream, header);
  }
  return read_numbers(stream, header);
}

std::string npy_header(const ArraySpec& spec) {
  std::string extents;
  for (const std::int64_t extent : spec.shape) extents += std::to_string(extent) + ", ";
  std::string dict = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}), }}",
                                 letter_and_size(spec.dtype), extents);
  if (letter_and_size(spec.dtype).starts_with('V')) dict += " # " + to_string(spec.dtype);
  // Spaces and a newline bring the elements to a multiple of 64 bytes.
  const std::size_t before = kMagic.size() + 4;
  dict.resize(round_up(before + dict.size() + 1, 64) - before, ' ');
  dict.back() = '\n';
  const auto low = static_cast<char>(dict.size() & 0xFF);
  const auto high = static_cast<char>(dict.size() >> 8);
  return std::string(kMagic) + std::string{1, 0, low, high} + dict;
}

}  // namespace bench::formats
