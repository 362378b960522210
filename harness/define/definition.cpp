#include "harness/define/definition.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>

#include "harness/config/selection.hpp"
#include "harness/core/text.hpp"

namespace bench::own {
namespace {

using Kind = ParamSpec::Kind;

bool has(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

ArrayDefinition read_array(const std::string& name, const JsonNode& node) {
  node.blame([&] { require_plain_name(name); });
  ArrayDefinition array{.source = node};
  if (const std::string type = node.at("type").text(); type != "float") {
    array.type = node.at("type").blame([&] { return parse_dtype(type); });
  }
  for (const JsonNode& extent : node.at("shape").items()) array.shape.emplace_back(extent);
  if (array.shape.size() > kMaxRank) throw node.at("shape").error("that is too many axes");
  if (const auto file = node.find("file")) array.file = file->path();
  return array;
}

InputDefinition read_input_definition(const std::string& name, const JsonNode& node) {
  node.allow_keys({"type", "shape", "file", "uniform", "normal"});
  InputDefinition input{read_array(name, node)};
  for (const auto& [key, kind] : {std::pair("uniform", Distribution::Kind::uniform),
                                  std::pair("normal", Distribution::Kind::normal)}) {
    const std::optional<JsonNode> pair = node.find(key);
    if (!pair) continue;
    if (input.file || input.distribution) throw node.error("keep one of file, uniform and normal");
    const std::vector<JsonNode> two = pair->items();
    const bool is_normal = kind == Distribution::Kind::normal;
    if (two.size() != 2) {
      throw pair->error(is_normal ? "expected [mean, deviation]" : "expected [low, high]");
    }
    if (is_normal && input.type && !is_float(*input.type)) {
      throw pair->error("that needs a float type; use uniform for integers");
    }
    input.distribution = {kind, Formula(two[0]), Formula(two[1])};
  }
  return input;
}

OutputDefinition read_output_definition(const std::string& name, const JsonNode& node) {
  node.allow_keys({"type", "shape", "file", "tolerance"});
  OutputDefinition output{read_array(name, node)};
  if (const auto tolerance = node.find("tolerance")) {
    tolerance->allow_keys({"absolute", "relative"});
    if (const auto part = tolerance->find("absolute")) output.absolute.emplace(*part);
    if (const auto part = tolerance->find("relative")) output.relative.emplace(*part);
  }
  return output;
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
  if (std::ranges::any_of(values, &JsonNode::is_text)) return Kind::text;
  const auto is_integer = [](const JsonNode& value) { return parse_integer(value.word()); };
  return std::ranges::all_of(values, [&](const auto& v) { return is_integer(v).has_value(); })
             ? Kind::integer
             : Kind::real;
}

/// The names in the shapes of all arrays, or only of the inputs that are never generated.
std::vector<std::string> names_in_shapes(const Definition& definition, bool only_from_files) {
  std::vector<std::string> names;
  const auto add = [&](const ArrayDefinition& array) {
    for (const Formula& extent : array.shape) {
      names.insert(names.end(), extent.names().begin(), extent.names().end());
    }
  };
  for (const auto& [name, input] : definition.inputs) {
    if (!only_from_files || !input.distribution) add(input);
  }
  for (const auto& [name, output] : definition.outputs) {
    if (!only_from_files) add(output);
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
      details->allow_keys({"help", "min", "max"});
      if (const auto help = details->find("help")) spec.help = help->text();
      if (const auto min = details->find("min")) spec.min = min->number();
      if (const auto max = details->find("max")) spec.max = max->number();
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
    if (spec.kind != Kind::text && !has(numbers, spec.name)) numbers.push_back(spec.name);
  }
  const auto require = [&](const Formula& formula) {
    for (const std::string& name : formula.names()) {
      if (has(numbers, name)) continue;
      throw formula.source().error(unknown_name("numeric parameter", name, numbers).what());
    }
  };
  for (const auto& [name, input] : definition.inputs) {
    std::ranges::for_each(input.shape, require);
    if (!input.distribution) continue;
    require(input.distribution->first);
    require(input.distribution->second);
  }
  for (const auto& [name, output] : definition.outputs)
    std::ranges::for_each(output.shape, require);

  for (const std::string& name : with_constants({}, DType::f32).names()) numbers.push_back(name);
  std::vector<std::optional<Formula>> others{definition.bytes, definition.flops};
  for (const auto& [name, output] : definition.outputs) {
    others.insert(others.end(), {output.absolute, output.relative});
  }
  for (const std::optional<Formula>& formula : others) {
    if (formula) require(*formula);
  }
}

void read_arrays(const JsonNode& config, Definition& definition) {
  bool has_precision = false;
  for (const auto& [name, node] : config.at("inputs").members()) {
    has_precision |= !definition.inputs.set(name, read_input_definition(name, node)).type;
  }
  for (const auto& [name, node] : config.at("outputs").members()) {
    const OutputDefinition& output =
        definition.outputs.set(name, read_output_definition(name, node));
    if (!output.type && !has_precision) {
      throw node.error(
          R"("float" is the type of the float inputs, and none has it; use f32 or f64)");
    }
    if (definition.inputs.contains(name)) throw node.error("an input has that name too");
    if (output.file.has_value() == definition.reference.has_value()) {
      throw node.error(output.file ? R"(it has both a "file" and a "reference"; keep one)"
                                   : R"(it needs a "file" of expected values, or a "reference")");
    }
  }
  if (definition.inputs.empty()) throw config.at("inputs").error("there must be at least one");
  if (definition.outputs.empty()) throw config.at("outputs").error("there must be at least one");
  definition.info.inputs = definition.inputs.names();
  definition.info.has_precision = has_precision;
}

void list_sources(Definition& definition) {
  std::vector<std::string>& sources = definition.info.sources;
  sources.push_back(definition.source.file());
  const auto add_files = [&](const auto& arrays) {
    for (const auto& [name, array] : arrays) {
      if (array.file) sources.push_back(*array.file);
    }
  };
  add_files(definition.inputs);
  add_files(definition.outputs);
}

}  // namespace

ArraySpec ArrayDefinition::spec(const Params& params, DType precision) const {
  ArraySpec array{.dtype = type.value_or(precision)};
  for (const Formula& formula : shape) {
    const double extent = formula(params);
    if (extent < 0 || extent != std::trunc(extent) || extent > 0x1p53) {
      throw formula.source().error(formula.source().word() + " comes to " + exact_text(extent) +
                                   ", and an extent is a whole number from 0 to 2^53");
    }
    array.shape.push_back(static_cast<std::int64_t>(extent));
  }
  return array;
}

std::vector<std::string> definition_keys() {
  return {"summary",   "parameters", "inputs", "outputs",
          "reference", "bytes",      "flops",  "implementations"};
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
  if (const auto bytes = config.find("bytes")) definition.bytes.emplace(*bytes);
  if (const auto flops = config.find("flops")) definition.flops.emplace(*flops);
  read_arrays(config, definition);
  list_sources(definition);
  read_params(config, definition);
  require_known_names(definition);
  return definition;
}

void require_plain_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  if (name.empty() || name[0] == '-' || !std::ranges::all_of(name, is_plain)) {
    throw UsageError("'" + name + "' cannot be a name; use letters, digits, '_' and, inside, '-'");
  }
}

Params with_constants(Params params, DType precision) {
  params.set("u", unit_roundoff(precision));
  params.set("float_bytes", size_of(precision));
  return params;
}

}  // namespace bench::own
