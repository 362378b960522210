#include "harness/define/workload.hpp"

#include <algorithm>

#include "harness/core/host.hpp"
#include "harness/core/registry.hpp"
#include "harness/define/expected.hpp"
#include "harness/define/given.hpp"
#include "harness/define/inputs.hpp"

namespace bench::own {
namespace {

/// At sizes below this, every right value may be near 0 by chance.
constexpr std::int64_t kTinySize = 64;

class OwnWorkload final : public Workload {
 public:
  OwnWorkload(Definition definition, std::optional<Implementation> reference)
      : definition_(std::move(definition)), reference_(std::move(reference)) {}

  const WorkloadInfo& info() const override { return definition_.info; }

  Footprint plan(Request& request) const override {
    if (!reference_) require_case_of_files(request);
    for (const auto& [name, input] : definition_.inputs) {
      if (request.given.contains(name) || input.distribution) continue;
      if (!input.file) throw BadInput(name, "has no values; add --input " + name + "=FILE");
      if (!files_.contains(name)) {
        files_.set(name, input.source.blame([&] { return read_one(name, *input.file); }));
      }
      request.given.set(name, files_.at(name));
    }
    follow_given_shapes(definition_, request);
    const DType precision = request.precision.value_or(DType::f32);
    return {.input_bytes = total_bytes(specs(definition_.inputs, request.params, precision)),
            .output_bytes = total_bytes(specs(definition_.outputs, request.params, precision))};
  }

  Arrays make_inputs(const Request& request) const override {
    const DType precision = request.precision.value_or(DType::f32);
    Arrays inputs;
    for (const auto& [name, input] : definition_.inputs) {
      const ArraySpec spec = input.spec(request.params, precision);
      const Array* const given = request.given.find(name);
      inputs.set(name, given != nullptr ? conform(name, *given, spec)
                                        : draw(*input.distribution, request.params, spec,
                                               random_for(request.params).fork(inputs.size())));
    }
    return inputs;
  }

  ArraySpecs output_specs(const Params& params, const Arrays& inputs) const override {
    return specs(definition_.outputs, params, precision_of(inputs));
  }

  Cost cost(const Params& params, const Arrays& inputs, const ArraySpecs& outputs) const override {
    const Params values = with_constants(params, precision_of(inputs));
    const auto amount = [&](const std::optional<Formula>& formula, double otherwise) {
      const double value = formula ? (*formula)(values) : otherwise;
      if (value < 0) throw formula->source().error("that comes to less than 0");
      return value;
    };
    return {
        .bytes = amount(definition_.bytes, total_bytes(specs_of(inputs)) + total_bytes(outputs)),
        .flops = amount(definition_.flops, 0)};
  }

  std::unique_ptr<Reference> make_reference(const Params& params, const Arrays& inputs,
                                            Coverage coverage) const override {
    const ArraySpecs outputs = output_specs(params, inputs);
    // In f64, in the driver and in the reference's worker.
    require_host_memory(4 * (total_bytes(specs_of(inputs)) + total_bytes(outputs)),
                        "its reference");
    const Arrays expected =
        reference_ ? run_reference(definition_, *reference_, pool_, params, inputs, outputs)
                   : read_expected(definition_, outputs);
    const bool refuse_vacuous = coverage != Coverage::brief && !is_shrunk(params);
    return compare_with(definition_, params, outputs, expected, refuse_vacuous);
  }

  /// Only where the config says how to draw values is it known which ones are valid.
  Arrays vary(const Params& params, const Arrays& inputs) const override {
    Arrays replaced;
    const Random random = random_for(params).fork(inputs.size());
    for (const auto& [name, input] : definition_.inputs) {
      if (!reference_ || !input.distribution) continue;
      replaced.set(
          name, draw(*input.distribution, params, inputs.at(name), random.fork(replaced.size())));
    }
    return replaced;
  }

 private:
  template <class Entry>
  static ArraySpecs specs(const Named<Entry>& arrays, const Params& params, DType precision) {
    ArraySpecs all;
    for (const auto& [name, array] : arrays) all.set(name, array.spec(params, precision));
    return all;
  }

  static Random random_for(const Params& params) {
    return Random(params.contains("seed") ? params.integer("seed") : 0);
  }

  DType precision_of(const Arrays& inputs) const {
    for (const auto& [name, input] : definition_.inputs) {
      if (!input.type) return inputs.at(name).dtype;
    }
    return DType::f32;
  }

  /// Whether it is tiny, and smaller than any case that the config itself names.
  bool is_shrunk(const Params& params) const {
    return std::ranges::any_of(definition_.sizes, [&](const auto& size) {
      return params.integer(size.first) < std::min(size.second, kTinySize);
    });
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
  mutable Arrays files_;
  mutable WorkerPool pool_;
};

/// As a built-in does, it stays listed on a machine that cannot build or run it.
Implementation load_member(const Definition& definition, const std::filesystem::path& file,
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
  member.summary = file.filename();
  member.origin = Implementation::Origin::built_in;
  return member;
}

}  // namespace

void add_workload(const JsonNode& config, const PluginLoader& load) {
  const Definition definition = read_definition(config);
  for (const Workload* present : registry().workloads()) {
    if (present->info().name != definition.info.name) continue;
    throw config.at("workload").error("there is already a workload of that name; choose another");
  }
  std::optional<Implementation> reference;
  if (definition.reference) reference = load_member(definition, *definition.reference, load);
  registry().add(std::make_shared<const OwnWorkload>(definition, reference));
}

}  // namespace bench::own
