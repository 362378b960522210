#include "harness/define/question.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/config/names.hpp"
#include "harness/core/text.hpp"
#include "harness/data/convert.hpp"
#include "harness/define/expectation.hpp"

namespace bench {

bool is_huge(const Arrays& inputs, const Arrays& outputs) {
  const auto is_it = [](const auto& array) { return array.second.size() >= kHugeArray; };
  return std::ranges::any_of(inputs, is_it) || std::ranges::any_of(outputs, is_it);
}

bool Question::is_constant(const std::string& input) const {
  return suite() != nullptr && has(suite()->constants, input);
}

ArraySpecs Question::wide_specs() const {
  ArraySpecs specs = specs_of(inputs);
  for (auto& [name, spec] : specs) {
    if (hooks->can_widen(request.params, name)) spec.dtype = widest(spec.dtype);
  }
  return specs;
}

Arrays Question::widened() const {
  Arrays wide;
  for (const auto& [name, spec] : wide_specs())
    wide.set(name, converted(inputs.at(name), spec.dtype));
  return wide;
}

Arrays Question::answer_to(const Arrays& some) const {
  const JsonNode& source = definition().source;
  const ArrayDeclarations& arrays = definition().info.arrays;
  const Arrays answer = hooks->answer(request.params, some, limit_s);
  const auto is_output = [](const auto& array) { return array.second.is_output(); };
  const auto is_declared = [&](const auto& output) {
    const ArrayDeclaration* const array = arrays.find(output.first);
    return array != nullptr && array->is_output();
  };
  if (std::ssize(answer) != std::ranges::count_if(arrays, is_output) ||
      !std::ranges::all_of(answer, is_declared)) {
    throw source.error("the reference returned " + join(answer.names(), ", ") +
                       ", and other outputs at other sizes; return the same at all");
  }
  for (const auto& [name, output] : answer) {
    const std::string& counter = arrays.at(name).length;
    if (counter.empty()) continue;
    const Array& length = answer.at(counter);
    if (length.size() == 1 && length.number(0) >= 0 && length.number(0) <= output.shape.at(0))
      continue;
    throw source.error(fmt::format("the reference's {} is no length for its {}, which has shape {}",
                                   counter, name, shape_text(output.shape)));
  }
  return answer;
}

std::optional<Arrays> Question::try_answer_to(const Arrays& some, const Arrays& model) const {
  try {
    const Arrays answer = filled_parts(definition().info.arrays, answer_to(some));
    const auto has_same_shape = [&](const auto& output) {
      return output.second.shape == model.at(output.first).shape;
    };
    return std::ranges::all_of(answer, has_same_shape) ? std::optional(answer) : std::nullopt;
  } catch (const UsageError&) {
    return std::nullopt;
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

Question Question::with(const Arrays& replaced) const {
  Question other = *this;
  other.inputs.update(replaced);
  return other;
}

std::vector<std::string> Question::float_inputs() const {
  std::vector<std::string> names = inputs.names();
  std::erase_if(names, [&](const std::string& name) {
    return !is_float(inputs.at(name).dtype) || is_constant(name);
  });
  std::ranges::stable_sort(names, std::greater(),
                           [&](const std::string& name) { return inputs.at(name).size(); });
  return names;
}

}  // namespace bench
