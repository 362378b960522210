#include "harness/data/formats/readers.hpp"
#include "tests/fuzz/fuzz.hpp"

using namespace bench;

/// The first line is the input's name, a colon and the settings; the rest is the table.
void fuzz(std::string_view bytes) {
  const std::size_t colon = bytes.find(':');
  const std::size_t newline = bytes.find('\n', colon);
  if (newline == std::string_view::npos) return;
  const Array array =
      formats::read_table(bytes.substr(newline + 1),
                          {.member = std::string(bytes.substr(colon + 1, newline - colon - 1)),
                           .input = std::string(bytes.substr(0, colon))});
  require(array.shape.size() == 2 && array.size() > 0);
}
