#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "harness/core/named.hpp"

namespace bench {

using ParamValue = std::variant<std::int64_t, double, std::string, bool>;

/// As `--set` takes it.
std::string to_string(const ParamValue& value);

/// The parameters of one case.
class Params : public Named<ParamValue> {
 public:
  using Named::Named;

  std::int64_t integer(std::string_view name) const { return std::get<std::int64_t>(at(name)); }
  /// An integer parameter reads as a real too, and true and false as 1 and 0.
  double real(std::string_view name) const;
  const std::string& text(std::string_view name) const { return std::get<std::string>(at(name)); }
  bool boolean(std::string_view name) const { return std::get<bool>(at(name)); }
};

/// What a workload says of one parameter. Its default is in the workload's config.
struct ParamSpec {
  enum class Kind { integer, real, text, boolean };

  std::string name;
  std::string help;
  Kind kind = Kind::integer;
  double min = 0;
  double max = std::numeric_limits<double>::infinity();
  /// For text; empty admits any.
  std::vector<std::string> choices;
  /// An integer that sets how much work there is. `bench check` varies and shrinks these.
  bool is_size = false;
  /// An implementation whose code path the choices select. `bench check` tries it with each.
  std::string picks_path_of;

  /// Throws UsageError for a value of the wrong kind or out of range.
  ParamValue parse(std::string_view text) const;
};

}  // namespace bench
