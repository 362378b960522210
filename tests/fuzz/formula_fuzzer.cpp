#include <cmath>
#include <fstream>

#include "harness/core/shared_memory.hpp"
#include "harness/define/formula.hpp"
#include "tests/fuzz/fuzz.hpp"

using namespace bench;

/// The bytes are a config that is one formula. It needs no names but those that it declares.
void fuzz(std::string_view bytes) {
  static const SharedMemory file(0);
  std::ofstream(file.path()) << bytes;
  const own::Formula formula(JsonNode::read(file.path()));
  Params values;
  for (const std::string& name : formula.names()) values.set(name, std::ssize(name));
  require(std::isfinite(formula(values)));
}
