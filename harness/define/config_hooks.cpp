#include "harness/define/config_hooks.hpp"

#include <algorithm>

#include "harness/core/host.hpp"
#include "harness/data/array_file.hpp"
#include "harness/define/draw.hpp"
#include "harness/define/expectation.hpp"
#include "harness/define/given.hpp"
#include "harness/define/own_workload.hpp"
#include "harness/measure/worker_pool.hpp"

namespace bench {
namespace {

/// The one array in FILE or FILE:MEMBER.
Array read_one(const std::string& name, const std::string& source) {
  const Arrays arrays = read_input(name, source);
  if (!arrays.contains(name)) throw UsageError(source + " holds nested lists, not one array");
  return arrays.at(name);
}

class ConfigHooks final : public Hooks {
 public:
  ConfigHooks(Definition definition, std::optional<Implementation> reference)
      : definition_(std::move(definition)), reference_(std::move(reference)) {}

  const Definition& definition(const Params& /*params*/) override { return definition_; }
  bool states_shapes() const override { return true; }

  void supply(Request& request) override {
    if (!reference_) require_case_of_files(request);
    for (const auto& [name, array] : arrays()) {
      if (!array.is_input() || request.given.contains(name)) continue;
      if (definition_.distributions.contains(name)) continue;
      const std::string* const file = definition_.input_files.find(name);
      if (file == nullptr) throw BadInput(name, "has no values; add --input " + name + "=FILE");
      if (!files_.contains(name)) {
        const JsonNode source = definition_.source.at("inputs").at(name);
        files_.set(name, source.blame([&] { return read_one(name, *file); }));
      }
      request.given.set(name, files_.at(name));
    }
  }

  Arrays generate(const Request& request, std::uint64_t round) override {
    const Params& params = request.params;
    Random random(params.contains("seed") ? params.integer("seed") : 0);
    if (round > 0) random = random.fork(arrays().size() + round);
    Arrays drawn;
    std::uint64_t position = 0;
    for (const auto& [name, array] : arrays()) {
      const Random stream = random.fork(position++);
      if (!array.is_input() || request.given.contains(name)) continue;
      const ArraySpec spec = array.spec(params, request.precision.value_or(DType::f32));
      drawn.set(name, draw(definition_.distributions.at(name), params, spec, stream));
    }
    return drawn;
  }

  /// A compiled plug-in is written for the types that its config names.
  bool can_widen(const Params& /*params*/, const std::string& input) override {
    return !arrays().at(input).type;
  }

  Arrays answer(const Params& params, const Arrays& inputs, double limit_s) override {
    if (!reference_) return read_expected(params);
    const JsonNode source = definition_.source.at("reference");
    try {
      return call_in_any_precision(params, inputs, limit_s);
    } catch (const Failure& cause) {
      throw source.error(source.text() + " failed: " + cause.what());
    } catch (const Unsupported& cause) {
      throw Unsupported("the reference " + source.text() + ": " + cause.what());
    } catch (const Unavailable& cause) {
      throw Unavailable("the reference " + source.text() + ": " + cause.what());
    }
  }

 private:
  const ArrayDeclarations& arrays() const { return definition_.info.arrays; }

  /// A plug-in may decline some precisions, so each that holds the values exactly is tried. f32
  /// comes before a narrower type, since any kernel would sum in it.
  Arrays call_in_any_precision(const Params& params, const Arrays& inputs, double limit_s) {
    const DType given = precision_of(arrays(), inputs);
    std::vector<DType> precisions{DType::f32, given, DType::f64};
    if (given == DType::f64) precisions = {DType::f64, DType::f32, DType::f16, DType::bf16};
    std::string first_refusal;
    for (const DType precision : precisions) {
      Arrays usable = inputs;
      bool is_exact = true;
      for (auto& [name, array] : usable) {
        if (arrays().at(name).type) continue;
        is_exact = is_exact && is_representable(array, precision);
        array = converted(array, precision);
      }
      if (!is_exact) continue;
      try {
        return call(params, usable, limit_s);
      } catch (const Unsupported& cause) {
        if (first_refusal.empty()) first_refusal = cause.what();
      }
    }
    throw Unsupported(first_refusal);
  }

  Arrays call(const Params& params, const Arrays& inputs, double limit_s) {
    ArraySpecs specs;
    for (const auto& [name, array] : arrays()) {
      if (array.is_output()) specs.set(name, array.spec(params, precision_of(arrays(), inputs)));
    }
    const Settings settings{.threads = usable_threads(), .timeout_s = limit_s};
    std::unique_ptr<Worker> worker = pool_.take(*reference_, settings);
    try {
      worker->set_up({params, specs_of(inputs), specs, settings.threads}, settings);
      worker->upload(inputs);
      worker->call();
    } catch (const Unsupported&) {
      pool_.put_back(*reference_, settings, std::move(worker));
      throw;
    }
    const Arrays outputs = allocate(specs);
    worker->download(outputs);
    worker->require_no_damage();
    pool_.put_back(*reference_, settings, std::move(worker));
    require_written(outputs);
    return outputs;
  }

  void require_written(const Arrays& outputs) const {
    for (const auto& [name, output] : filled_parts(arrays(), outputs)) {
      for (std::int64_t i = 0, size = output.size(); i < size; ++i) {
        if (!output.is_poison(i)) continue;
        throw Failure(Status::wrong, "never wrote " + name + shape_text(unravel(i, output.shape)) +
                                         ", which is " + to_string(output.dtype));
      }
    }
  }

  Arrays read_expected(const Params& params) const {
    Arrays expected;
    for (const auto& entry : definition_.expected_files) {
      const std::string& name = entry.first;
      definition_.source.at("outputs").at(name).blame([&] {
        const Array values = read_one(name, entry.second);
        ArraySpec spec = arrays().at(name).spec(params, DType::f64);
        if (!arrays().at(name).length.empty()) {  // The file may hold only the filled part.
          spec.shape[0] = shape_at_rank(values, spec.shape.size()).at(0);
        }
        expected.set(name, conform(name, values, {widest(spec.dtype), spec.shape}));
      });
    }
    return expected;
  }

  void require_case_of_files(const Request& request) const {
    const auto refusal = [&](const std::string& change) {
      return definition_.source.error("its files of expected values do not hold with " + change +
                                      R"(; a "reference" plug-in would)");
    };
    if (!request.given.empty()) throw refusal("another " + request.given.names().front());
    for (const auto& [name, value] : request.params) {
      if (value != definition_.defaults.at(name)) throw refusal(name + "=" + to_string(value));
    }
  }

  Definition definition_;
  std::optional<Implementation> reference_;
  /// Both are kept from one case to the next.
  Arrays files_;
  WorkerPool pool_;
};

/// The workload stays listed on a machine that cannot build or run it.
Implementation load_reference(const Definition& definition, const std::filesystem::path& file,
                              const PluginLoader& load) {
  Implementation member;
  try {
    member = load(file);
  } catch (const Unavailable& cause) {
    member = {.workload = definition.info.name,
              .device = file.extension() == ".cu" ? "cuda" : "cpu",
              .worker_command = {own_executable(), "plugin-worker", "--unavailable", cause.what()}};
  }
  if (!member.workload.empty() && member.workload != definition.info.name) {
    throw definition.source.error(file.string() + " is a plug-in for '" + member.workload +
                                  "', not for '" + definition.info.name + "'");
  }
  return member;
}

}  // namespace

void add_config_workload(const JsonNode& config, const PluginLoader& load) {
  const Definition definition = read_definition(config);
  for (const auto& [name, node] : config.at("outputs").members()) {
    const bool has_file = definition.expected_files.contains(name);
    if (has_file != definition.reference.has_value()) continue;
    throw node.error(has_file ? R"(it has both a "file" and a "reference"; keep one)"
                              : R"(it needs a "file" of expected values, or a "reference")");
  }
  require_new_name(definition);
  std::optional<Implementation> reference;
  if (definition.reference) reference = load_reference(definition, *definition.reference, load);
  add_own_workload(definition, std::make_unique<ConfigHooks>(definition, reference));
}

}  // namespace bench
