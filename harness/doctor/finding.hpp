#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bench::doctor {

/// One thing that was looked at.
struct Finding {
  /// Stable, for scripts: "nvcc", "governor".
  std::string subject;
  std::string found;
  /// Empty unless this is a gap.
  std::string fix;

  bool is_gap() const { return !fix.empty(); }
};

using Findings = std::vector<Finding>;

/// What a program prints. Empty if it is missing or fails.
std::optional<std::string> output_of(const std::vector<std::string>& command);

/// Empty if it is not set.
std::string environment_variable(const char* name);

}  // namespace bench::doctor
