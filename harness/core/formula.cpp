#include "harness/core/formula.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "harness/core/text.hpp"

namespace bench {
namespace {

using Value = std::function<double(const Params&)>;

/// Bounds the depth of the parser's recursion.
constexpr std::size_t kMaxLength = 500;

template <class Function, class... Operands>
Value combine(Function function, const Operands&... operands) {
  return [=](const Params& values) { return function(operands(values)...); };
}

bool is_name_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

class Parser {
 public:
  Parser(std::string_view text, std::vector<std::string>& names)
      : text_(text), rest_(text), names_(names) {}

  Value whole() {
    Value value = sum();
    if (!trim(rest_).empty()) throw expected("one of + - * /");
    return value;
  }

 private:
  Value sum() {
    for (Value value = product();;) {
      if (take('+')) {
        value = combine(std::plus(), value, product());
      } else if (take('-')) {
        value = combine(std::minus(), value, product());
      } else {
        return value;
      }
    }
  }

  Value product() {
    for (Value value = factor();;) {
      if (take('*')) {
        value = combine(std::multiplies(), value, factor());
      } else if (take('/')) {
        value = combine(std::divides(), value, factor());
      } else {
        return value;
      }
    }
  }

  Value factor() {
    if (take('-')) return combine(std::negate(), factor());
    if (take('(')) return sum_until(')');
    const std::string name(rest_.begin(), std::ranges::find_if_not(rest_, is_name_letter));
    if (name.empty() || std::isdigit(name[0]) != 0) return number();
    rest_.remove_prefix(name.size());
    if (take('(')) return call(name);
    if (std::ranges::count(names_, name) == 0) names_.push_back(name);
    return [name](const Params& values) { return values.real(name); };
  }

  Value number() {
    double value = 0;
    const auto [end, fault] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (fault != std::errc()) throw expected("a number or a name");
    rest_.remove_prefix(end - rest_.data());
    return [value](const Params&) { return value; };
  }

  Value call(const std::string& name) {
    if (name == "ceil") return combine([](double x) { return std::ceil(x); }, sum_until(')'));
    if (name == "floor") return combine([](double x) { return std::floor(x); }, sum_until(')'));
    if (name == "log2") return combine([](double x) { return std::log2(x); }, sum_until(')'));
    if (name == "sqrt") return combine([](double x) { return std::sqrt(x); }, sum_until(')'));
    if (name != "min" && name != "max") {
      throw unknown_name("function", name, {"ceil", "floor", "log2", "max", "min", "sqrt"});
    }
    const Value first = sum_until(',');
    const auto pick = [is_min = name == "min"](double a, double b) {
      return is_min ? std::min(a, b) : std::max(a, b);
    };
    return combine(pick, first, sum_until(')'));
  }

  Value sum_until(char end) {
    Value value = sum();
    if (!take(end)) throw expected(std::string("'") + end + "'");
    return value;
  }

  bool take(char wanted) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(wanted)) return false;
    rest_ = trim(rest_.substr(1));
    return true;
  }

  UsageError expected(const std::string& wanted) const {
    const std::string place = rest_.empty() ? "the end" : "'" + std::string(rest_) + "'";
    return UsageError("in '" + std::string(text_) + "', expected " + wanted + " at " + place);
  }

  std::string_view text_;
  std::string_view rest_;
  std::vector<std::string>& names_;
};

}  // namespace

Formula::Formula(std::string text, std::string place)
    : text_(std::move(text)), place_(std::move(place)) {
  if (text_.size() > kMaxLength) {
    throw error("a formula has at most " + std::to_string(kMaxLength) + " characters");
  }
  try {
    value_ = Parser(std::string_view(text_).substr(is_estimate() ? 1 : 0), names_).whole();
  } catch (const UsageError& cause) {
    throw error(cause.what());
  }
}

Formula::Formula(double value) : Formula(exact_text(value), "") {}

double Formula::operator()(const Params& values) const {
  const double value = value_(values);
  if (!std::isfinite(value)) throw error(text_ + " comes to " + exact_text(value));
  return value;
}

}  // namespace bench
