#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/core/error.hpp"
#include "harness/core/params.hpp"

namespace bench {

/// A number, or arithmetic over named values: "2 * rows * (cols + 1)". It has + - * / %, and ceil,
/// floor, log2, sqrt, min and max. Comparisons, `and`, `or` and `not` give 1 or 0. A leading '~'
/// marks it as only an estimate.
class Formula {
 public:
  /// `place`, such as "FILE: KEY: ", starts every message about it. Throws UsageError.
  Formula(std::string text, std::string place);
  Formula(const char* text) : Formula(text, "") {}  // NOLINT(google-explicit-constructor)
  explicit Formula(double value);

  const std::string& text() const { return text_; }
  /// Each once.
  const std::vector<std::string>& names() const { return names_; }
  bool is_estimate() const { return text_.starts_with('~'); }

  /// Throws UsageError unless the value is finite.
  double operator()(const Params& values) const;

  UsageError error(const std::string& message) const { return UsageError(place_ + message); }

 private:
  std::string text_;
  std::string place_;
  std::vector<std::string> names_;
  std::function<double(const Params&)> value_;
};

}  // namespace bench
