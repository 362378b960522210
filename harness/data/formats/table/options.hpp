#pragma once

#include <optional>
#include <string>

namespace bench::formats {

/// What the user settled after a table's name, as in data.csv:header=no:2..5.
struct TableOptions {
  std::optional<bool> has_header;
  std::optional<char> separator;
  std::optional<char> decimal_mark;
  /// Whether rows that start with "# " or "##" are comments. Empty for yes, unless one looks like
  /// data.
  std::optional<bool> has_comments;
  /// Every label is text, even one that looks like a number or a missing value.
  bool as_text = false;
  /// Names, or FIRST..LAST, between commas. Empty for all.
  std::string columns;

  /// Throws UsageError.
  static TableOptions parse(const std::string& member);
};

}  // namespace bench::formats
