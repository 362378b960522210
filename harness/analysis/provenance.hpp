// What a result was made from. `compare`, `history` and the gate all say when that changed.
#pragma once

#include <string>
#include <vector>

#include "harness/core/result.hpp"

namespace bench {

/// A condition that was not the same both times. Empty where it was not recorded.
struct Change {
  std::string name;
  std::string before;
  std::string after;

  bool operator==(const Change&) const = default;
};

/// The workload's definition, the tolerance, the compiler, its flags, the knobs and the versions of
/// libraries. The code itself is left out: a change in that is what times are compared for.
Facts provenance_of(const Result& result);

std::vector<Change> changes_between(const Facts& before, const Facts& after);

/// "flags changed from -O2 to -O3".
std::string to_string(const Change& change);

}  // namespace bench
