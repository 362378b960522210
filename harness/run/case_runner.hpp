#pragma once

#include <optional>
#include <string>

#include "harness/measure/failure.hpp"
#include "harness/measure/prepared_case.hpp"

namespace bench {

/// One case, whose data is made when the first entrant can use it, and is then shared by all.
class CaseRunner {
 public:
  /// `counter` is "[3/8]". Throws UsageError if the user's data is refused.
  CaseRunner(const Case& which, const std::string& counter);

  const Case& spec() const { return case_; }
  /// For progress lines.
  const std::string& heading() const { return heading_; }

  /// Whether this machine can run the entrant. If so, the data is ready.
  Outcome prepare_for(const Entrant& entrant);
  PreparedCase& prepared();

  /// Checks and times it.
  Result run(const Entrant& entrant);

 private:
  const Case& case_;
  std::string heading_;
  std::optional<PreparedCase> prepared_;
};

}  // namespace bench
