#include "harness/define/expected.hpp"

#include <algorithm>
#include <cmath>

#include "harness/core/host.hpp"
#include "harness/core/text.hpp"
#include "harness/data/parallel.hpp"
#include "harness/define/checking.hpp"
#include "harness/define/given.hpp"
#include "harness/define/inputs.hpp"

namespace bench::own {
namespace {

/// `--timeout` is for implementations; a reference takes as long as it needs.
constexpr double kNoTimeoutS = 1e7;

Arrays call_once(const Implementation& reference, WorkerPool& pool, const Params& params,
                 const Arrays& inputs, const ArraySpecs& specs) {
  const Settings settings{.threads = usable_threads(), .timeout_s = kNoTimeoutS};
  std::unique_ptr<Worker> worker = pool.take(reference, settings);
  worker->set_up({params, specs_of(inputs), specs, settings.threads}, settings);
  worker->upload(inputs);
  worker->call(Hold::nothing);
  const Arrays outputs = allocate(specs);
  worker->download(outputs);
  worker->require_no_damage();
  pool.put_back(reference, settings, std::move(worker));

  for (const auto& [name, output] : outputs) {
    if (size_of(output.dtype) < 4) continue;  // Poison is an ordinary value in a narrow type.
    for (std::int64_t i = 0, size = output.size(); i < size; ++i) {
      if (!output.is_poison(i)) continue;
      throw Failure(Status::wrong, "never wrote " + name + shape_text(unravel(i, output.shape)) +
                                       ", which is " + to_string(output.dtype));
    }
  }
  return outputs;
}

/// One output's right values, and how far from them it may be.
struct Expectation {
  Array values;
  double absolute = 0;
  double relative = 0;

  /// `Wide` holds both types exactly.
  template <class Got, class Expected, class Wide>
  Verdict check_as(const std::string& name, const Array& output, double tolerance) const {
    const Got* const got = output.as<Got>();
    const Expected* const expected = values.as<Expected>();
    const auto check_elements = [&](std::int64_t begin, std::int64_t end, Verdict& verdict) {
      for (std::int64_t i = begin; i < end; ++i) {
        const Wide value = got[i], right = expected[i];
        if (value == right || (std::isnan(value) && std::isnan(right))) continue;
        const double allowed = std::isfinite(right) ? absolute + relative * std::abs(right) : 0;
        // An output can be no closer than the nearest value of its type.
        const Wide error = value == static_cast<Got>(right) ? 0 : std::abs(value - right);
        if (verdict.admits(static_cast<double>(error), allowed, tolerance)) continue;
        verdict.count_wrong(name, output, i, [&] {
          return allowed > 0 ? within_text(right, tolerance * allowed) : values.element_text(i);
        });
      }
    };
    return check_blocks(output.size(), kLightBlock, check_elements);
  }

  Verdict check(const std::string& name, const Array& output, double tolerance) const {
    return with_type(output.dtype, [&]<class T>() {
      if constexpr (std::is_integral_v<T>) {
        return check_as<T, T, long double>(name, output, tolerance);
      } else {
        return check_as<T, double, double>(name, output, tolerance);
      }
    });
  }
};

class Comparison final : public Reference {
 public:
  Comparison(const Definition& definition, const Params& params, const ArraySpecs& outputs,
             const Arrays& expected)
      : definition_(definition) {
    for (const auto& [name, spec] : outputs) {
      const OutputDefinition& output = definition.outputs.at(name);
      const Params values = with_constants(params, spec.dtype);
      const auto bound = [&](const std::optional<Formula>& formula) {
        const double value = formula ? (*formula)(values) : 0;
        if (value < 0) throw formula->source().error("a tolerance cannot be negative");
        return value;
      };
      const Array& right = expected.at(name);
      expected_.set(name, {is_float(spec.dtype) ? converted(right, DType::f64) : right,
                           bound(output.absolute), bound(output.relative)});
    }
  }

  /// An output whose right values are all 0 is let be, so long as another's are not.
  void refuse_vacuous(const ArraySpecs& outputs) {
    bool all_are_zero = total_bytes(outputs) > 0;
    for (const auto& [name, spec] : outputs) {
      const double ratio = expected_.at(name).check(name, Array(spec), 1).error_ratio;
      if (ratio == 0) continue;
      all_are_zero = false;
      zeros_pass_at_.set(name, ratio);
    }
    if (all_are_zero) {
      throw definition_.source.error(
          "every expected value is 0, so all-zero output would pass at any tolerance; check the "
          "reference and the inputs");
    }
    require_zeros_to_fail(1);
  }

  Verdict check(const Arrays& outputs, double tolerance) const override {
    require_zeros_to_fail(tolerance);
    Verdict verdict;
    for (const auto& [name, expectation] : expected_) {
      verdict.merge(expectation.check(name, outputs.at(name), tolerance));
    }
    return verdict;
  }

 private:
  void require_zeros_to_fail(double tolerance) const {
    for (const auto& [name, ratio] : zeros_pass_at_) {
      if (tolerance < ratio) continue;
      const std::string factor = tolerance == 1 ? "" : " at --tolerance " + exact_text(tolerance);
      throw definition_.outputs.at(name).source.error("all-zero output would pass" + factor +
                                                      "; tighten the tolerance");
    }
  }

  const Definition& definition_;
  Named<Expectation> expected_;
  Named<double> zeros_pass_at_;
};

}  // namespace

Arrays run_reference(const Definition& definition, const Implementation& reference,
                     WorkerPool& pool, const Params& params, const Arrays& inputs,
                     const ArraySpecs& outputs) {
  Arrays wide_inputs = inputs;
  ArraySpecs wide_outputs = outputs;
  for (auto& [name, array] : wide_inputs) {
    if (!definition.inputs.at(name).type) array = converted(array, DType::f64);
  }
  for (auto& [name, spec] : wide_outputs) {
    if (!definition.outputs.at(name).type) spec.dtype = DType::f64;
  }
  const JsonNode source = definition.source.at("reference");
  try {
    try {
      return call_once(reference, pool, params, wide_inputs, wide_outputs);
    } catch (const Unsupported&) {
      if (wide_outputs == outputs && specs_of(wide_inputs) == specs_of(inputs)) throw;
      return call_once(reference, pool, params, inputs, outputs);
    }
  } catch (const Failure& cause) {
    throw source.error(source.text() + " failed: " + cause.what());
  } catch (const Unsupported& cause) {
    throw Unsupported("the reference " + source.text() + ": " + cause.what());
  } catch (const Unavailable& cause) {
    throw Unavailable("the reference " + source.text() + ": " + cause.what());
  }
}

Arrays read_expected(const Definition& definition, const ArraySpecs& outputs) {
  Arrays expected;
  for (const auto& [name, spec] : outputs) {
    const OutputDefinition& output = definition.outputs.at(name);
    const ArraySpec wide{is_float(spec.dtype) ? DType::f64 : spec.dtype, spec.shape};
    expected.set(name, output.source.blame(
                           [&] { return conform(name, read_one(name, *output.file), wide); }));
  }
  return expected;
}

std::unique_ptr<Reference> compare_with(const Definition& definition, const Params& params,
                                        const ArraySpecs& outputs, const Arrays& expected,
                                        bool refuse_vacuous) {
  auto comparison = std::make_unique<Comparison>(definition, params, outputs, expected);
  if (refuse_vacuous) comparison->refuse_vacuous(outputs);
  return comparison;
}

}  // namespace bench::own
