#pragma once

#include "harness/core/case.hpp"
#include "harness/core/result.hpp"

namespace bench::tune {

/// One set of knobs that was tried. It must stay where it is, since `entrant` points into it.
struct Variant {
  Implementation implementation;
  Entrant entrant;
  Result result;
};

}  // namespace bench::tune
