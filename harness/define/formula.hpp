#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/config/json_node.hpp"
#include "harness/core/params.hpp"

namespace bench::own {

/// A number in a config, or arithmetic over named values: "2 * rows * (cols + 1)". It has
/// + - * /, and ceil, floor, log2, sqrt, min and max.
class Formula {
 public:
  /// Throws UsageError, with the formula's place in its file.
  explicit Formula(const JsonNode& source);

  /// Each once.
  const std::vector<std::string>& names() const { return names_; }
  const JsonNode& source() const { return source_; }

  /// Throws UsageError unless the value is finite.
  double operator()(const Params& values) const;

 private:
  JsonNode source_;
  std::vector<std::string> names_;
  std::function<double(const Params&)> value_;
};

}  // namespace bench::own
