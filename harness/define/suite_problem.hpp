// What bench does differently for a problem of another suite, which its user cannot mend.
#pragma once

#include <optional>
#include <string>

#include "harness/core/result.hpp"
#include "harness/core/workload.hpp"

namespace bench {

class Judge;

/// Throws Unsupported if the right answer is a constant, or only rounding noise.
void require_judgeable(const Judge& judge);

/// What a suite's own rule says of one implementation's outputs on the case's data.
struct SuiteVerdict {
  std::string suite;
  bool accepts = false;

  /// Adds a few words to the result if bench's verdict is the other.
  void note_in(Result& result) const;
};

/// Empty unless `reference` is that of another suite's problem.
std::optional<SuiteVerdict> suite_verdict(const Reference& reference, const Arrays& outputs);

}  // namespace bench
