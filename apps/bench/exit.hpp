#pragma once

#include "apps/bench/command.hpp"
#include "harness/core/case.hpp"
#include "harness/core/result.hpp"

namespace bench {

/// What one implementation's outcome means for the command.
constexpr Exit exit_for(Status status, Entrant::Demand demand) {
  if (is_failure(status)) return Exit::failure;
  return status != Status::ok && demand == Entrant::Demand::asked ? Exit::could_not_run : Exit::ok;
}

}  // namespace bench
