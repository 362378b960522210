#include "harness/core/params.hpp"

#include <algorithm>
#include <cmath>

#include "harness/core/error.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

std::string bound_text(double bound) {
  const bool is_whole = bound == std::trunc(bound) && std::abs(bound) < 0x1p63;
  return is_whole ? std::to_string(static_cast<std::int64_t>(bound)) : exact_text(bound);
}

}  // namespace

std::string to_string(const ParamValue& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
  if (const auto* real = std::get_if<double>(&value)) return exact_text(*real);
  if (const auto* boolean = std::get_if<bool>(&value)) return *boolean ? "true" : "false";
  return std::get<std::string>(value);
}

double Params::real(std::string_view name) const {
  if (std::holds_alternative<bool>(at(name))) return boolean(name) ? 1 : 0;
  const auto* whole = std::get_if<std::int64_t>(&at(name));
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(at(name));
}

ParamValue ParamSpec::parse(std::string_view text) const {
  const auto refuse = [&](const std::string& wanted) {
    return UsageError(name + " must be " + wanted + ", not '" + std::string(text) + "'");
  };
  if (kind == Kind::text) {
    if (choices.empty() || std::ranges::count(choices, text) > 0) return std::string(text);
    throw unknown_name(name, text, choices);
  }
  if (kind == Kind::boolean) {
    if (text == "true" || text == "True" || text == "1") return true;
    if (text == "false" || text == "False" || text == "0") return false;
    throw refuse("true or false");
  }
  const std::optional<double> number = parse_real(trim(text));
  if (!number || !std::isfinite(*number)) {
    throw refuse(kind == Kind::integer ? "a whole number" : "a number");
  }
  if (*number < min) throw refuse("at least " + bound_text(min));
  if (*number > max) throw refuse("at most " + bound_text(max));
  if (kind == Kind::real) return *number;
  if (const auto integer = parse_integer(trim(text))) return *integer;
  // Sizes are often written as 1e6.
  if (*number != std::trunc(*number)) throw refuse("a whole number");
  if (std::abs(*number) > 0x1p53) throw refuse("at most " + bound_text(0x1p53));
  return static_cast<std::int64_t>(*number);
}

}  // namespace bench
