#include "harness/scaffold/variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "harness/core/text.hpp"

namespace bench::scaffold {
namespace {

using Kind = ParamSpec::Kind;

/// The templates' own names, and the keywords that an array might well be named.
constexpr std::string_view kReserved =
    "i items call state run compute kernel T Real Call kBlock inputs outputs params np "
    "and as bool break case char class const continue def default del delete do double else float "
    "for from global if in int is lambda long new not operator or pass register return short "
    "signed static switch template this unsigned void while with yield";

std::string identifier(std::string name, const std::vector<Variable>& earlier) {
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  if (std::isdigit(static_cast<unsigned char>(name[0])) != 0) name.insert(0, "_");
  while (std::ranges::count(split(kReserved, ' '), name) > 0 ||
         std::ranges::count(earlier, name, &Variable::name) > 0) {
    name += '_';
  }
  return name;
}

Variable array_variable(const std::string& name, const ArrayDeclaration& array, Language language) {
  const char* const group = array.is_output() ? "output" : "input";
  if (language == Language::python) return {"", name, fmt::format("{}s[\"{}\"]", group, name)};
  const bool converts = !array.type || (is_float(*array.type) && !is_native(*array.type));
  const std::string tensor = fmt::format("bench_array(call, \"{}\")", name);
  if (language == Language::c && converts) return {"const DLTensor*", name, tensor, true};
  const std::string element = array.type ? element_type(*array.type, language) : "T";
  return {(array.is_output() ? "" : "const ") + element + "*", name,
          language == Language::c ? tensor + "->data"
                                  : fmt::format("call.{}<{}>(\"{}\")", group, element, name),
          converts};
}

/// An output that a parameter of its own name turns on. It is null while that is off.
Variable optional_variable(const std::string& name, const ArrayDeclaration& array,
                           Language language) {
  Variable variable = array_variable(name, array, language);
  if (language == Language::python) {
    variable.value = fmt::format("outputs.get(\"{}\")", name);
  } else if (language != Language::c) {
    variable.value = fmt::format("call.has(\"{}\") ? {} : nullptr", name, variable.value);
  }
  return variable;
}

/// A size is taken from an array where possible, since `--input` may remove the parameter.
std::optional<std::string> extent_named(const WorkloadInfo& workload, const std::string& name,
                                        Language language) {
  for (const auto& [array, declared] : workload.arrays) {
    const auto found = std::ranges::find(declared.shape, name, &Formula::text);
    if (found == declared.shape.end()) continue;
    const auto axis = found - declared.shape.begin();
    return language == Language::c
               ? fmt::format("bench_array(call, \"{}\")->shape[{}]", array, axis)
               : fmt::format("call.extent(\"{}\", {})", array, axis);
  }
  return std::nullopt;
}

std::vector<Variable> param_variables(const WorkloadInfo& workload, const ParamSpec& param,
                                      Language language) {
  const std::string& name = param.name;
  if (language == Language::python) return {{"", name, fmt::format("params[\"{}\"]", name)}};
  const auto fetch = [&](const char* member, const char* function) {
    return language == Language::c ? fmt::format("bench_param(call, \"{}\")->{}", name, member)
                                   : fmt::format("call.{}(\"{}\")", function, name);
  };
  if (param.kind == Kind::real) return {{"const Real", name, fetch("real", "real")}};
  if (param.kind == Kind::boolean) return {{"const bool", name, fetch("integer", "boolean")}};
  if (param.kind == Kind::integer) {
    return {{"const int64_t", name,
             extent_named(workload, name, language).value_or(fetch("integer", "integer"))}};
  }
  if (param.choices.empty() && language != Language::cuda) {
    return {{language == Language::c ? "const char*" : "const std::string_view", name,
             fetch("text", "text")}};
  }
  std::vector<Variable> tests;  // Text itself cannot be passed to a GPU.
  for (const std::string& choice : param.choices) {
    const std::string text = fetch("text", "text");
    tests.push_back({"const bool", join({name, choice}, "_is_"),
                     language == Language::c ? fmt::format("strcmp({}, \"{}\") == 0", text, choice)
                                             : fmt::format("{} == \"{}\"", text, choice)});
  }
  return tests;
}

}  // namespace

std::vector<Variable> variables_of(const WorkloadInfo& workload, Language language) {
  std::vector<Variable> variables;
  const auto add = [&](Variable variable) {
    variable.name = identifier(variable.name, variables);
    variables.push_back(std::move(variable));
  };
  for (const auto& [name, array] : workload.arrays) {
    const bool is_optional =
        !workload.is_own() && std::ranges::count(workload.params, name, &ParamSpec::name) > 0;
    add((is_optional ? optional_variable : array_variable)(name, array, language));
  }
  for (const ParamSpec& param : workload.params) {
    if (param.name == "seed") continue;
    std::ranges::for_each(param_variables(workload, param, language), add);
  }
  return variables;
}

std::string element_type(DType dtype, Language language) {
  if (is_integer(dtype)) return std::string(info_of(dtype).numpy_name) + "_t";
  // In the order of Language. C holds narrow floats as tensors.
  const Named<std::array<const char*, 3>> spellings{
      {"f32", {"float", "float", "float"}},
      {"f64", {"double", "double", "double"}},
      {"f16", {"", "Float16", "__half"}},
      {"bf16", {"", "BFloat16", "__nv_bfloat16"}},
      {"f8e4m3", {"", "Float8E4M3", "__nv_fp8_e4m3"}},
      {"f8e5m2", {"", "Float8E5M2", "__nv_fp8_e5m2"}},
      {"bool", {"bool", "bool", "bool"}},
      {"c64", {"float _Complex", "std::complex<float>", "float2"}},
      {"c128", {"double _Complex", "std::complex<double>", "double2"}}};
  return spellings.at(to_string(dtype)).at(static_cast<std::size_t>(language));
}

}  // namespace bench::scaffold
