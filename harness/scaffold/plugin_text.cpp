#include "harness/scaffold/plugin_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "harness/core/text.hpp"
#include "harness/scaffold/template_text.hpp"
#include "harness/scaffold/variables.hpp"

namespace bench::scaffold {
namespace {

using Lines = std::vector<std::string>;

std::size_t find_word(const std::string& text, const std::string& word, std::size_t from = 0) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  std::size_t at = text.find(word, from);
  while (at != std::string::npos && (is_letter(at - 1) || is_letter(at + word.size()))) {
    at = text.find(word, at + 1);
  }
  return at;
}

/// The workload, and a line for each array and for the parameters.
std::string about(const WorkloadInfo& workload) {
  constexpr std::array kRoles{"in", "out", "in place"};
  std::string summary = workload.summary;  // It must stay within one line of comment.
  std::ranges::replace_if(summary, [](char c) { return c == '\n' || c == '\r' || c == '\\'; }, ' ');
  Lines lines{workload.name + ": " + summary};
  for (const auto& [name, array] : workload.arrays) {
    Lines extents;
    for (const Formula& extent : array.shape) {
      extents.push_back(extent.is_estimate() ? "?" : join(split(extent.text(), '\n'), " "));
    }
    lines.push_back(fmt::format(
        "  {:8} {}[{}], {}{}", kRoles.at(static_cast<std::size_t>(array.role)), name,
        join(extents, ", "), array.type ? to_string(*array.type) : "in the case's precision",
        array.length.empty() ? "" : ", filled up to " + array.length));
  }
  Lines params;
  for (const ParamSpec& param : workload.params) params.push_back(param.name);
  if (!params.empty()) lines.push_back("  params   " + join(params, ", "));
  return join(lines, "\n");
}

/// Its place among the arrays. A single number is the last choice.
std::size_t item_output(const ArrayDeclarations& arrays) {
  const auto found = std::ranges::min_element(arrays, {}, [](const auto& entry) {
    const ArrayDeclaration& array = entry.second;
    return std::tuple(!array.is_output(), array.shape.empty(), array.shape.size());
  });
  return found - arrays.begin();
}

/// C reads and writes such an array through functions, and CUDA's narrow floats do not mix with
/// other numbers: x[i] becomes bench_load(x, i) or Real(x[i]).
std::string with_conversions(std::string body, const std::string& array, Language language) {
  for (std::size_t at = 0; (at = find_word(body, array, at)) != std::string::npos;) {
    const std::size_t open = at + array.size();
    if (body[open] != '[') {
      at = open;
      continue;
    }
    const std::size_t close = body.find(']', open);
    const std::string index = body.substr(open + 1, close - open - 1);
    const bool is_store = body.compare(close, 4, "] = ") == 0;
    const std::size_t end = is_store ? body.find(';', close) : close + 1;
    std::string text = body.substr(at, end - at);
    if (language == Language::c) {
      text = is_store ? fmt::format("bench_store({}, {}, {})", array, index,
                                    body.substr(close + 4, end - close - 4))
                      : fmt::format("bench_load({}, {})", array, index);
    } else if (!is_store) {
      text = fmt::format("Real({})", text);
    }
    body.replace(at, end - at, text);
    at += text.find(index) + index.size();
  }
  return body;
}

/// Picks compute's types by the first array that follows the precision.
std::string dispatch(const WorkloadInfo& workload, Language language) {
  const auto typed =
      std::ranges::find_if(workload.arrays, [](const auto& entry) { return !entry.second.type; });
  if (typed == workload.arrays.end()) return "compute<float, float>(call);";
  std::string text;
  for (const DType dtype : {DType::f16, DType::bf16, DType::f32}) {
    if (!is_native(dtype) && !workload.is_own()) continue;
    text += fmt::format("if (call.holds<{0}>(\"{1}\")) return compute<{0}, float>(call);\n",
                        element_type(dtype, language), typed->first);
  }
  return text + "compute<double, double>(call);";
}

}  // namespace

std::string extension_of(Language language) {
  return std::array{".c", ".cpp", ".cu", ".py"}.at(static_cast<std::size_t>(language));
}

std::string plugin_text(const WorkloadInfo& workload, Language language,
                        const std::optional<std::string>& body) {
  const std::vector<Variable> variables = variables_of(workload, language);
  const std::size_t items = item_output(workload.arrays);
  const bool is_python = language == Language::python;
  std::string code(trim(body.value_or(
      is_python ? fmt::format("# Your computation: {}[...] = ...", variables[items].name)
                : fmt::format("// Your computation: {}[i] = ...;", variables[items].name))));

  Lines locals, parameters, arguments;
  for (const Variable& variable : variables) {
    if (body && find_word(*body, variable.name) == std::string::npos) continue;
    const bool may_be_narrow = language == Language::cuda && workload.is_own();
    if (variable.needs_conversion && (language == Language::c || may_be_narrow)) {
      code = with_conversions(code, variable.name, language);
    }
    const std::string declared(trim(variable.type + " " + variable.name));
    locals.push_back(fmt::format("{} = {}{}", declared, variable.value, is_python ? "" : ";"));
    parameters.push_back(declared + ",");
    arguments.push_back(variable.value + ",");
  }
  return filled(shipped("own", "plugin" + extension_of(language) + ".in").value(),
                {{"NAME", workload.name},
                 {"ABOUT", about(workload)},
                 {"ITEMS", workload.arrays.names()[items]},
                 {"LOCALS", join(locals, "\n")},
                 {"PARAMETERS", join(parameters, "\n")},
                 {"ARGUMENTS", join(arguments, "\n")},
                 {"DISPATCH", is_python ? "" : dispatch(workload, language)},
                 {"BODY", code}});
}

}  // namespace bench::scaffold
