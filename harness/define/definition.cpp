#include "harness/define/definition.hpp"

#include <algorithm>
#include <limits>

#include "harness/config/names.hpp"
#include "harness/config/selection.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

using Kind = ParamSpec::Kind;

Formula read_formula(const JsonNode& node) { return {node.word(), node.error("").what()}; }

ArrayDeclaration read_array(const std::string& name, const JsonNode& node, Role role) {
  node.blame([&] { require_plain_name(name); });
  ArrayDeclaration array{.role = role};
  if (const std::string type = node.at("type").text(); type != "float") {
    array.type = node.at("type").blame([&] { return parse_dtype(type); });
  }
  for (const JsonNode& extent : node.at("shape").items()) {
    array.shape.push_back(read_formula(extent));
  }
  if (array.shape.size() > kMaxRank) throw node.at("shape").error("that is too many axes");
  return array;
}

void declare_input(const std::string& name, const JsonNode& node, Definition& definition) {
  node.allow_keys({"type", "shape", "file", "uniform", "normal"});
  const ArrayDeclaration& input =
      definition.info.arrays.set(name, read_array(name, node, Role::in));
  if (const auto file = node.find("file")) definition.input_files.set(name, file->path());
  for (const auto& [key, kind] : {std::pair("uniform", Distribution::Kind::uniform),
                                  std::pair("normal", Distribution::Kind::normal)}) {
    const std::optional<JsonNode> pair = node.find(key);
    if (!pair) continue;
    if (node.find("file") || definition.distributions.contains(name)) {
      throw node.error("keep one of file, uniform and normal");
    }
    const std::vector<JsonNode> two = pair->items();
    const bool is_normal = kind == Distribution::Kind::normal;
    if (two.size() != 2) {
      throw pair->error(is_normal ? "expected [mean, deviation]" : "expected [low, high]");
    }
    if (is_normal && input.type && !is_float(part_type(*input.type))) {
      throw pair->error("that needs a float type; use uniform for integers");
    }
    definition.distributions.set(name, {kind, read_formula(two[0]), read_formula(two[1])});
  }
}

Tolerance read_tolerance(const JsonNode& node) {
  if (node.is_text() && node.text() == "auto") return {.is_derived = true};
  if (!node.is_object()) throw node.error(R"(expected "auto", or "absolute" and "relative")");
  node.allow_keys({"absolute", "relative"});
  Tolerance tolerance;
  if (const auto part = node.find("absolute")) tolerance.absolute = read_formula(*part);
  if (const auto part = node.find("relative")) tolerance.relative = read_formula(*part);
  return tolerance;
}

void declare_output(const std::string& name, const JsonNode& node, Definition& definition) {
  node.allow_keys({"type", "shape", "file", "tolerance", "length"});
  ArrayDeclarations& arrays = definition.info.arrays;
  if (ArrayDeclaration* const input = arrays.find(name)) {
    const ArrayDeclaration output = read_array(name, node, Role::out);
    if (output.type != input->type ||
        !std::ranges::equal(output.shape, input->shape, {}, &Formula::text, &Formula::text)) {
      throw node.error(
          "an input has that name too, so it is changed in place; give both one type and shape");
    }
    input->role = Role::in_place;
  } else {
    arrays.set(name, read_array(name, node, Role::out));
  }
  if (const auto file = node.find("file")) definition.expected_files.set(name, file->path());
  if (const auto rule = node.find("tolerance"))
    definition.tolerances.set(name, read_tolerance(*rule));
  if (const auto length = node.find("length")) arrays.at(name).length = length->text();
}

void require_counter(const ArrayDeclaration& array, const JsonNode& length,
                     const ArrayDeclarations& arrays) {
  if (array.shape.empty()) throw length.error("a single value has no length");
  const ArrayDeclaration* const counter = arrays.find(array.length);
  const auto is_one = [](const Formula& extent) { return extent.text() == "1"; };
  if (counter == nullptr || !counter->is_output() || !counter->type || !counter->length.empty() ||
      !is_integer(*counter->type) || !std::ranges::all_of(counter->shape, is_one)) {
    throw length.error("'" + array.length + "' must be another output, of one integer");
  }
}

/// Every value that the config or a preset gives to each parameter.
Named<std::vector<JsonNode>> settings_in(const JsonNode& config) {
  std::vector<JsonNode> layers{config};
  if (const auto presets = config.find("presets")) {
    for (const auto& [name, preset] : presets->members()) layers.push_back(preset);
  }
  Named<std::vector<JsonNode>> settings;
  for (const JsonNode& layer : layers) {
    for (const char* key : {"set", "sweep"}) {
      if (!layer.find(key)) continue;
      for (const auto& [name, values] : layer.at(key).members()) {
        const bool is_sweep = key == std::string("sweep");
        if (is_sweep && sweeps_precision(name, values.one_or_more().front().word())) continue;
        if (!settings.contains(name)) settings.set(name, {});
        for (const JsonNode& value : values.one_or_more()) settings.at(name).push_back(value);
      }
    }
  }
  settings.erase("threads");
  return settings;
}

Kind kind_of(const std::vector<JsonNode>& values) {
  if (std::ranges::any_of(values, &JsonNode::is_boolean)) return Kind::boolean;
  if (std::ranges::any_of(values, &JsonNode::is_text)) return Kind::text;
  const auto is_integer = [](const JsonNode& value) { return parse_integer(value.word()); };
  return std::ranges::all_of(values, [&](const auto& v) { return is_integer(v).has_value(); })
             ? Kind::integer
             : Kind::real;
}

/// The names in the shapes of all arrays, or only of the inputs that are never generated.
std::vector<std::string> names_in_shapes(const Definition& definition, bool only_from_files) {
  std::vector<std::string> names;
  for (const auto& [name, array] : definition.info.arrays) {
    if (only_from_files && (!array.is_input() || definition.distributions.contains(name))) continue;
    for (const Formula& extent : array.shape) {
      names.insert(names.end(), extent.names().begin(), extent.names().end());
    }
  }
  return names;
}

void read_params(const JsonNode& config, Definition& definition) {
  const Named<std::vector<JsonNode>> settings = settings_in(config);
  const std::optional<JsonNode> described = config.find("parameters");
  if (described) described->allow_keys(settings.names());
  const std::vector<std::string> sizes = names_in_shapes(definition, false);

  for (const auto& [name, values] : settings) {
    config.blame([&] { require_plain_name(name); });
    if (with_constants({}, DType::f32).contains(name)) {
      throw config.error("formulas give '" + name +
                         "' a meaning of its own; rename that parameter");
    }
    ParamSpec spec{.name = name, .is_size = has(sizes, name)};
    if (!spec.is_size && name != "seed") {
      spec.kind = kind_of(values);
      spec.min = -std::numeric_limits<double>::infinity();
    }
    if (const auto details = described ? described->find(name) : std::nullopt) {
      details->allow_keys({"help", "min", "max", "choices"});
      if (const auto help = details->find("help")) spec.help = help->text();
      if (const auto min = details->find("min")) spec.min = min->number();
      if (const auto max = details->find("max")) spec.max = max->number();
      if (const auto choices = details->find("choices")) {
        if (spec.kind != Kind::text) throw choices->error("only a text parameter has choices");
        for (const JsonNode& choice : choices->items()) spec.choices.push_back(choice.text());
      }
    }
    for (const JsonNode& node : values) {
      const std::string word = node.word();
      const ParamValue value = node.blame([&] { return spec.parse(word); });
      if (!definition.defaults.contains(name)) definition.defaults.set(name, value);
      if (!spec.is_size) continue;
      const std::int64_t size = std::get<std::int64_t>(value);
      const std::int64_t* const least = definition.sizes.find(name);
      definition.sizes.set(name, least != nullptr ? std::min(*least, size) : size);
    }
    definition.info.params.push_back(spec);
  }
}

void require_known_names(const Definition& definition) {
  std::vector<std::string> numbers = names_in_shapes(definition, true);
  for (const ParamSpec& spec : definition.info.params) {
    if (spec.kind == Kind::integer || spec.kind == Kind::real) add_once(numbers, spec.name);
  }
  const auto require = [&](const Formula& formula) {
    for (const std::string& name : formula.names()) {
      if (has(numbers, name)) continue;
      throw formula.error(unknown_name("numeric parameter", name, numbers).what());
    }
  };
  for (const auto& [name, array] : definition.info.arrays)
    std::ranges::for_each(array.shape, require);
  for (const auto& [name, distribution] : definition.distributions) {
    require(distribution.first);
    require(distribution.second);
  }

  for (const std::string& name : with_constants({}, DType::f32).names()) numbers.push_back(name);
  require(definition.info.bytes.value_or("0"));
  require(definition.info.flops.value_or("0"));
  for (const auto& [name, tolerance] : definition.tolerances) {
    require(tolerance.absolute);
    require(tolerance.relative);
  }
}

void read_arrays(const JsonNode& config, Definition& definition) {
  const ArrayDeclarations& arrays = definition.info.arrays;
  for (const char* side : {"inputs", "outputs"}) {
    if (config.at(side).members().empty())
      throw config.at(side).error("there must be at least one");
  }
  for (const auto& [name, node] : config.at("inputs").members())
    declare_input(name, node, definition);
  const bool has_precision =
      std::ranges::any_of(arrays, [](const auto& input) { return !input.second.type; });
  const Named<JsonNode> outputs = config.at("outputs").members();
  for (const auto& [name, node] : outputs) declare_output(name, node, definition);
  for (const auto& [name, node] : outputs) {
    if (!arrays.at(name).type && !has_precision) {
      throw node.error(
          R"("float" is the type of the float inputs, and none has it; use f32 or f64)");
    }
    if (const auto length = node.find("length")) require_counter(arrays.at(name), *length, arrays);
  }
}

void list_sources(Definition& definition) {
  std::vector<std::string>& sources = definition.info.sources;
  sources.push_back(definition.source.file());
  for (const auto* files : {&definition.input_files, &definition.expected_files}) {
    for (const auto& [name, file] : *files) sources.push_back(file);
  }
  definition.info.has_fixed_answer = !definition.expected_files.empty();
}

}  // namespace

std::vector<std::string> definition_keys() {
  return {"summary", "parameters", "inputs",          "outputs", "reference",
          "bytes",   "flops",      "implementations", "depends"};
}

Definition read_definition(const JsonNode& config) {
  std::vector<std::string> keys = definition_keys();
  keys.insert(keys.end(), {"$schema", "workload", "presets"});
  read_selection(config, keys);  // First, so that a misspelt key is not reported as a missing one.

  Definition definition{.source = config, .info = {.name = config.at("workload").text()}};
  config.at("workload").blame([&] { require_plain_name(definition.info.name); });
  const std::optional<JsonNode> summary = config.find("summary");
  definition.info.summary = summary ? summary->text() : "defined in " + config.file().string();
  if (const auto file = config.find("reference")) definition.reference = file->path();
  if (const auto bytes = config.find("bytes")) definition.info.bytes = read_formula(*bytes);
  if (const auto flops = config.find("flops")) definition.info.flops = read_formula(*flops);
  read_arrays(config, definition);
  list_sources(definition);
  read_params(config, definition);
  require_known_names(definition);
  return definition;
}

}  // namespace bench
