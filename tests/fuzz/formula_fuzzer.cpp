#include <cmath>

#include "harness/core/formula.hpp"
#include "tests/fuzz/fuzz.hpp"

using namespace bench;

/// The bytes are a formula. It needs no names but those that it declares.
void fuzz(std::string_view bytes) {
  const Formula formula(std::string(bytes), "");
  Params values;
  for (const std::string& name : formula.names()) values.set(name, std::ssize(name));
  require(std::isfinite(formula(values)));
}
