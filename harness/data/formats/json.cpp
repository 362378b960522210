// Nested JSON arrays, alone or as members of an object.

#include <fmt/core.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "harness/core/error.hpp"
#include "harness/core/text.hpp"
#include "harness/data/formats/readers.hpp"

namespace bench::formats {
namespace {

using nlohmann::json;

/// Replaces an object, or each object in nested lists, by one of its members.
void select_field(json& value, const Source& field, std::size_t depth) {
  if (value.is_array() && depth < kMaxRank) {
    for (json& element : value) select_field(element, field, depth + 1);
    return;
  }
  if (!value.is_object()) {
    throw UsageError("it is no object, so it has no member " + excerpt(field.member));
  }
  std::vector<std::string> names;
  for (const auto& member : value.items()) names.push_back(member.key());
  json chosen = std::move(value[choose_member(field, names)]);
  value = std::move(chosen);
}

json parse_member(std::string_view text, const Source& source) {
  json document;
  try {
    document = json::parse(text);
  } catch (const json::exception& error) {
    const std::string_view message = error.what();
    throw UsageError(std::string(message.substr(message.find(' ') + 1)));  // Past the error's code.
  }
  if (source.member.empty() && !document.is_object()) return document;
  // A key may have a dot in it. Otherwise "jets.hits" is the field hits of each of the jets.
  const bool is_key = source.member.empty() || document.contains(source.member);
  for (const std::string& key : is_key ? std::vector{source.member} : split(source.member, '.')) {
    select_field(document, {.file = source.file, .member = key, .input = source.input}, 0);
  }
  return document;
}

UsageError misplaced(const json& value, const Shape& index, std::string_view due) {
  const std::string found = value.is_array()        ? fmt::format("a list of {}", value.size())
                            : value.is_structured() ? "an object"
                                                    : excerpt(value.dump());
  const std::string place = index.empty() ? "it" : "element " + shape_text(index);
  return UsageError(fmt::format("{} is {}, where {} is due", place, found, due));
}

/// Integers, until the first number that is not one turns them all into doubles.
class Numbers {
 public:
  void add(const json& value, const Shape& index) {
    if (value.is_boolean()) return add(value.get<bool>() ? 1 : 0, index);
    if (!value.is_number()) throw misplaced(value, index, "a number");
    if (value.is_number_unsigned() &&
        value.get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max()) {
      throw misplaced(value, index, "an integer below 2^63");
    }
    if (value.is_number_integer() && reals_.empty()) {
      integers_.push_back(value.get<std::int64_t>());
      return;
    }
    if (reals_.empty()) reals_.assign(integers_.begin(), integers_.end());
    reals_.push_back(value.get<double>());
  }

  std::int64_t size() const { return std::max(integers_.size(), reals_.size()); }

  Array array(const Shape& shape) const {
    return reals_.empty() ? copy_to_array(integers_, shape) : copy_to_array(reals_, shape);
  }

 private:
  std::vector<std::int64_t> integers_;
  std::vector<double> reals_;
};

/// Calls `visit(element)` for each element of a list, with `index` extended by its place.
template <class Visit>
void for_each_in(const json& list, Shape& index, const Visit& visit) {
  index.push_back(0);
  for (const json& element : list) {
    visit(element);
    ++index.back();
  }
  index.pop_back();
}

template <class Visit>
void for_each_leaf(const json& value, const Shape& shape, Shape& index, const Visit& visit) {
  if (index.size() == shape.size()) return visit(value);
  if (!value.is_array() || std::ssize(value) != shape[index.size()]) {
    throw misplaced(value, index, fmt::format("a list of {}", shape[index.size()]));
  }
  for_each_in(value, index,
              [&](const json& element) { for_each_leaf(element, shape, index, visit); });
}

}  // namespace

Array read_json(std::string_view text, const Source& source) {
  const json document = parse_member(text, source);
  Shape shape;
  const json* first = &document;
  while (first->is_array()) {
    if (shape.size() == kMaxRank) {
      throw UsageError(fmt::format("its lists nest deeper than the limit of {}", kMaxRank));
    }
    shape.push_back(std::ssize(*first));
    if (first->empty()) break;
    first = &first->front();
  }

  Shape index;
  if (source.is_labels() && first->is_string()) {
    std::vector<std::string> labels;
    for_each_leaf(document, shape, index, [&](const json& value) {
      if (!value.is_string()) throw misplaced(value, index, "text");
      labels.push_back(value.get<std::string>());
    });
    return number_labels(labels, shape);
  }
  Numbers numbers;
  for_each_leaf(document, shape, index, [&](const json& value) { numbers.add(value, index); });
  return numbers.array(shape);
}

Arrays read_json_lists(std::string_view text, const Source& source) {
  std::vector<std::int64_t> outer{0};
  std::vector<std::int64_t> inner{0};
  Numbers values;
  Shape index;
  const auto for_each_in_list = [&](const json& list, const auto& visit) {
    if (!list.is_array()) {
      throw UsageError(
          misplaced(list, index, "a list").what() +
          std::string("; write rows of lists of numbers, as in [[[1, 2], []], [[3]]]"));
    }
    for_each_in(list, index, visit);
  };
  for_each_in_list(parse_member(text, source), [&](const json& row) {
    for_each_in_list(row, [&](const json& list) {
      for_each_in_list(list, [&](const json& value) { values.add(value, index); });
      inner.push_back(values.size());
    });
    outer.push_back(std::ssize(inner) - 1);
  });
  return {{kListParts[0], copy_to_array(outer, {std::ssize(outer)})},
          {kListParts[1], copy_to_array(inner, {std::ssize(inner)})},
          {kListParts[2], values.array({values.size()})}};
}

}  // namespace bench::formats
