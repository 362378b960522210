#include "harness/data/formats/readers.hpp"
#include "tests/fuzz/fuzz.hpp"

using namespace bench;

/// The first byte picks the reader. The offsets of nested lists rise and end where they should.
void fuzz(std::string_view bytes) {
  if (bytes.empty()) return;
  if (bytes[0] != 'L') {
    formats::read_json(bytes.substr(1), {.input = bytes[0] == 'T' ? "labels" : "x"});
    return;
  }
  const Arrays parts = formats::read_json_lists(bytes.substr(1), {});
  const auto outer = parts.at("outer").values<std::int64_t>();
  const auto inner = parts.at("inner").values<std::int64_t>();
  require(std::ranges::is_sorted(outer) && outer.back() + 1 == std::ssize(inner));
  require(std::ranges::is_sorted(inner) && inner.back() == parts.at("values").size());
}
