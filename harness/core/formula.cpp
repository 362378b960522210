#include "harness/core/formula.hpp"

#include <algorithm>
#include <array>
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

/// Text can only be compared, so a hash stands for it.
double number_for(std::string_view text) {
  return static_cast<double>(std::hash<std::string_view>()(text) >> 11);
}

double value_named(const Params& values, const std::string& name) {
  const auto* const text = std::get_if<std::string>(&values.at(name));
  return text != nullptr ? number_for(*text) : values.real(name);
}

struct Relation {
  std::string_view sign;
  bool (*holds)(double, double);
};

/// Each before any that it starts with.
constexpr std::array<Relation, 6> kRelations{{{"==", [](double a, double b) { return a == b; }},
                                              {"!=", [](double a, double b) { return a != b; }},
                                              {"<=", [](double a, double b) { return a <= b; }},
                                              {">=", [](double a, double b) { return a >= b; }},
                                              {"<", [](double a, double b) { return a < b; }},
                                              {">", [](double a, double b) { return a > b; }}}};

class Parser {
 public:
  Parser(std::string_view text, std::vector<std::string>& names)
      : text_(text), rest_(text), names_(names) {}

  Value whole() {
    Value value = either();
    if (!trim(rest_).empty()) throw expected("one of + - * / % or a comparison");
    return value;
  }

 private:
  Value either() {
    Value value = both();
    while (take("||") || take_word("or")) value = combine(std::logical_or(), value, both());
    return value;
  }

  Value both() {
    Value value = negation();
    while (take("&&") || take_word("and")) value = combine(std::logical_and(), value, negation());
    return value;
  }

  Value negation() {
    return take_word("not") ? combine(std::logical_not(), negation()) : comparison();
  }

  /// As in Python, "1 < n < 8" means "1 < n and n < 8".
  Value comparison() {
    Value left = sum();
    Value chain;
    for (;;) {
      const auto* const relation =
          std::ranges::find_if(kRelations, [&](const Relation& one) { return take(one.sign); });
      if (relation == kRelations.end()) return chain ? chain : left;
      const Value right = sum();
      const Value link = combine(relation->holds, left, right);
      chain = chain ? combine(std::logical_and(), chain, link) : link;
      left = right;
    }
  }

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
      } else if (take('%')) {
        value = combine([](double a, double b) { return std::fmod(a, b); }, value, factor());
      } else {
        return value;
      }
    }
  }

  Value factor() {
    if (take('-')) return combine(std::negate(), factor());
    if (take('!')) return combine(std::logical_not(), factor());
    for (const char quote : {'\'', '"'}) {
      if (take(quote)) return text_until(quote);
    }
    if (take('(')) return value_until(')');
    const std::string name(rest_.begin(), std::ranges::find_if_not(rest_, is_name_letter));
    if (name.empty() || std::isdigit(name[0]) != 0) return number();
    rest_.remove_prefix(name.size());
    if (take('(')) return call(name);
    if (name == "true" || name == "false") return constant(name == "true" ? 1 : 0);
    if (std::ranges::count(names_, name) == 0) names_.push_back(name);
    return [name](const Params& values) { return value_named(values, name); };
  }

  static Value constant(double value) {
    return [value](const Params&) { return value; };
  }

  Value text_until(char quote) {
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    if (!take(quote)) throw expected("a closing quote");
    return constant(number_for(text));
  }

  Value number() {
    double value = 0;
    const auto [end, fault] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (fault != std::errc()) throw expected("a number or a name");
    rest_.remove_prefix(end - rest_.data());
    return constant(value);
  }

  Value call(const std::string& name) {
    if (name == "ceil") return combine([](double x) { return std::ceil(x); }, value_until(')'));
    if (name == "floor") return combine([](double x) { return std::floor(x); }, value_until(')'));
    if (name == "log2") return combine([](double x) { return std::log2(x); }, value_until(')'));
    if (name == "sqrt") return combine([](double x) { return std::sqrt(x); }, value_until(')'));
    if (name != "min" && name != "max") {
      throw unknown_name("function", name, {"ceil", "floor", "log2", "max", "min", "sqrt"});
    }
    const Value first = value_until(',');
    const auto pick = [is_min = name == "min"](double a, double b) {
      return is_min ? std::min(a, b) : std::max(a, b);
    };
    return combine(pick, first, value_until(')'));
  }

  Value value_until(char end) {
    Value value = either();
    if (!take(end)) throw expected(std::string("'") + end + "'");
    return value;
  }

  bool take(std::string_view wanted) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(wanted)) return false;
    rest_ = trim(rest_.substr(wanted.size()));
    return true;
  }

  bool take(char wanted) { return take(std::string_view(&wanted, 1)); }

  bool take_word(std::string_view word) {
    rest_ = trim(rest_);
    return (rest_.size() <= word.size() || !is_name_letter(rest_[word.size()])) && take(word);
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
