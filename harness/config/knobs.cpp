#include "harness/config/knobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "harness/config/names.hpp"
#include "harness/core/formula.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

/// Lists the variants knob by knob, and tries each constraint as soon as its knobs have values, so
/// that one failure rules out a whole branch.
class PointLister {
 public:
  PointLister(const KnobSpace& space, Params params, std::size_t most)
      : space_(space), known_(std::move(params)), most_(most), due_(space.values.size() + 1) {
    const Names knobs = space.values.names();
    for (const std::string& text : space.where) {
      const Formula formula(text, "--where ");
      std::size_t depth = 0;
      bool is_decidable = true;
      for (const std::string& name : formula.names()) {
        const std::size_t position = std::ranges::find(knobs, name) - knobs.begin();
        if (position < knobs.size()) depth = std::max(depth, position + 1);
        is_decidable &= position < knobs.size() || known_.contains(name);
      }
      if (is_decidable) due_[depth].push_back(formula);
    }
  }

  std::vector<KnobPoint> list() && {
    extend();
    return std::move(points_);
  }

 private:
  void extend() {
    constexpr std::int64_t kMostSteps = 20'000'000;
    if (++steps_ > kMostSteps) {
      throw UsageError("the knobs have too many combinations to list; give fewer values");
    }
    const auto fails = [&](const Formula& formula) { return formula(known_) == 0; };
    if (std::ranges::any_of(due_[point_.size()], fails)) return;
    if (point_.size() == space_.values.size()) return points_.push_back(point_);
    const auto& [name, values] = *(space_.values.begin() + std::ssize(point_));
    for (int index = 0; index < std::ssize(values) && points_.size() < most_; ++index) {
      known_.set(name, values[index]);
      point_.push_back(index);
      extend();
      point_.pop_back();
    }
  }

  const KnobSpace& space_;
  Params known_;
  std::size_t most_;
  /// By the number of knobs that have values.
  std::vector<std::vector<Formula>> due_;
  KnobPoint point_;
  std::vector<KnobPoint> points_;
  std::int64_t steps_ = 0;
};

bool is_identifier(const std::string& name) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::ranges::all_of(name, is_letter) && std::isdigit(name[0]) == 0;
}

}  // namespace

void KnobSpace::add_knob(const std::string& name, const std::vector<std::string>& texts) {
  if (!is_identifier(name)) {
    throw UsageError("'" + name + "' cannot name a knob; use letters, '_' and, after them, digits");
  }
  if (values.contains(name)) throw UsageError("the knob " + name + " is given twice; keep one");
  std::vector<ParamValue>& list = values.set(name, {});
  for (const std::string& text : texts) {
    if (trim(text).empty()) throw UsageError("the knob " + name + " has an empty value");
    const ParamValue value = parse_knob_value(std::string(trim(text)));
    if (std::ranges::count(list, value) == 0) list.push_back(value);
  }
}

void KnobSpace::add_where(const std::string& formula) {
  add_once(where, Formula(formula, "").text());
}

KnobSpace KnobSpace::operator+(const KnobSpace& later) const {
  KnobSpace sum = *this;
  sum.values.update(later.values);
  for (const std::string& formula : later.where) add_once(sum.where, formula);
  return sum;
}

void KnobSpace::require_fit(const Params& params) const {
  Names known = values.names();
  for (const std::string& name : params.names()) {
    if (values.contains(name)) {
      throw UsageError(name + " is a parameter of the workload, so it cannot be a knob; rename " +
                       "the knob, or use --set or --sweep");
    }
    known.push_back(name);
  }
  for (const std::string& text : where) {
    const Formula formula(text, "where '" + text + "': ");
    for (const std::string& name : formula.names()) {
      if (!has(known, name)) throw formula.error(unknown_name("knob", name, known).what());
    }
  }
}

std::vector<KnobPoint> KnobSpace::points(const Params& params, std::size_t most) const {
  return PointLister(*this, params, most).list();
}

Params KnobSpace::at(const KnobPoint& point) const {
  Params knobs;
  for (const auto& [name, list] : values) knobs.set(name, list[point[knobs.size()]]);
  return knobs;
}

KnobSpace read_knobs(const JsonNode& object) {
  KnobSpace space;
  if (const std::optional<JsonNode> knobs = object.find("knob")) {
    for (const auto& member : knobs->members()) {
      std::vector<std::string> texts;
      for (const JsonNode& item : member.second.one_or_more()) texts.push_back(item.word());
      member.second.blame([&] { space.add_knob(member.first, texts); });
    }
  }
  if (const std::optional<JsonNode> where = object.find("where")) {
    for (const JsonNode& item : where->one_or_more()) {
      const std::string formula = item.text();
      item.blame([&] { space.add_where(formula); });
    }
  }
  return space;
}

ParamValue parse_knob_value(const std::string& text) {
  if (const auto integer = parse_integer(text)) return *integer;
  if (const auto real = parse_real(text); real && std::isfinite(*real)) return *real;
  if (text == "true" || text == "True") return true;
  if (text == "false" || text == "False") return false;
  return text;
}

std::vector<std::string> knob_assignments(const Params& knobs) {
  std::vector<std::string> assignments;
  for (const auto& [name, value] : knobs) {
    const std::string text = to_string(value);
    // 2.0 must not come back as a whole number, nor a comma part two values.
    const bool looks_whole = std::holds_alternative<double>(value) && parse_integer(text);
    assignments.push_back(
        fmt::format("{}={}{}", name, join(split(text, ','), "\\,"), looks_whole ? ".0" : ""));
  }
  return assignments;
}

std::vector<std::string> knob_words(const Params& knobs) {
  std::vector<std::string> words;
  for (const std::string& assignment : knob_assignments(knobs)) {
    words.insert(words.end(), {"--knob", assignment});
  }
  return words;
}

}  // namespace bench
