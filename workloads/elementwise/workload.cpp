#include <array>
#include <limits>

#include "harness/core/registry.hpp"
#include "harness/data/generate.hpp"
#include "harness/data/points.hpp"
#include "harness/define/given.hpp"
#include "workloads/elementwise/cases.hpp"
#include "workloads/elementwise/reference.hpp"

namespace bench::elementwise {
namespace {

constexpr std::array kInputs{"xx", "yy", "xy"};

/// The terms under the root add up to at most 8 squares of the largest input; this leaves room.
constexpr double kSquaresUnderRoot = 16;

Shape shape_of(const Request& request) {
  if (!request.given.empty()) return request.given.begin()->second.shape;
  return {request.params.integer("rows"), request.params.integer("cols")};
}

/// Ordinary values, one in eight of which is NaN or infinite.
template <class T>
Array draw_masked(const Shape& shape, Random random) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr std::array kMasks{std::numeric_limits<double>::quiet_NaN(), kInfinity, -kInfinity};
  const Random lots = random.fork(0);
  return generate<T>(shape, [&](std::int64_t i) {
    const std::int64_t lot = lots.below(8 * std::ssize(kMasks), i);
    return lot < std::ssize(kMasks) ? kMasks[lot] : random.normal(i);
  });
}

Array make_input(const Request& request, std::size_t number) {
  const ArraySpec spec{*request.precision, shape_of(request)};
  if (const Array* given = request.given.find(kInputs[number])) {
    require_magnitudes(kInputs[number], *given, largest_to_square(spec.dtype, kSquaresUnderRoot),
                       spec.dtype, NonFinite::allowed);
    return converted(*given, spec.dtype);
  }
  const Random random = Random(request.params.integer("seed")).fork(number);
  std::string distribution = request.params.text("distribution");
  if (distribution == "masked") {
    return with_float_type(spec.dtype,
                           [&]<class T>() { return draw_masked<T>(spec.shape, random); });
  }
  if (distribution == "cancelling") {
    distribution = kInputs[number] == std::string_view("xy") ? "uniform" : "far";
  }
  return draw_points({.distribution = distribution}, spec, random);
}

ArrayDeclarations arrays_of(const std::vector<Formula>& shape) {
  const ArrayDeclaration input{Role::in, kFloat, shape};
  return {{"xx", input}, {"yy", input}, {"xy", input}, {"out", {Role::out, kFloat, shape}}};
}

WorkloadInfo declaration() {
  return {.name = "elementwise",
          .summary = "the smaller eigenvalue of [[xx, xy], [xy, yy]], for every element",
          .params = {{.name = "rows", .help = "rows of each array", .is_size = true},
                     {.name = "cols", .help = "columns of each array", .is_size = true},
                     {.name = "seed", .help = "seed of the inputs"},
                     {.name = "distribution",
                      .help = "how generated values are spread",
                      .kind = ParamSpec::Kind::text,
                      .choices = {kDistributions.begin(), kDistributions.end()}}},
          .arrays = arrays_of({"rows", "cols"})};
}

class Elementwise final : public Workload {
 public:
  Elementwise() : Workload(declaration()) {}

  void settle(Request& request) const override {
    if (request.given.empty()) return;
    const auto& [first, model] = *request.given.begin();
    for (const auto& [name, array] : request.given) {
      if (array.shape == model.shape) continue;
      throw BadInput(name, "has shape " + shape_text(array.shape) + " and '" + first + "' has " +
                               shape_text(model.shape) + "; all three need the same shape");
    }
    if (model.shape.size() == 2) {
      follow_shapes(info().arrays, request);
    } else {
      drop_params(request, {"rows", "cols"}, first);
    }
    if (request.given.size() == kInputs.size()) {
      drop_params(request, {"seed", "distribution"}, first);
    }
  }

  /// Given arrays can have any rank.
  ArrayDeclarations arrays(const Request& request) const override {
    if (request.params.contains("rows")) return info().arrays;
    const Shape shape = shape_of(request);
    return arrays_of(std::vector<Formula>(shape.begin(), shape.end()));
  }

  Arrays make_inputs(const Request& request) const override {
    Arrays inputs;
    for (std::size_t number = 0; number < kInputs.size(); ++number) {
      inputs.set(kInputs[number], make_input(request, number));
    }
    return inputs;
  }

  ArraySpecs output_specs(const Params& /*params*/, const Arrays& inputs) const override {
    return {{"out", {inputs.at("xx").dtype, inputs.at("xx").shape}}};
  }

  Cost cost(const Params& /*params*/, const Arrays& inputs,
            const ArraySpecs& outputs) const override {
    constexpr double kFlopsPerElement = 9;  // Of 0.5 (xx + yy - sqrt((xx - yy)^2 + 4 xy^2)).
    return {.bytes = total_bytes(specs_of(inputs)) + total_bytes(outputs),
            .flops = kFlopsPerElement * inputs.at("xx").size()};
  }

  std::unique_ptr<Reference> make_reference(const Request& /*request*/, const Arrays& inputs,
                                            Coverage /*coverage*/) const override {
    return elementwise::make_reference(inputs);
  }

  Arrays vary(const Request& /*request*/, const Arrays& inputs,
              std::uint64_t round) const override {
    // Negative, which plain data never is, and no larger than before. Each input has its own
    // factor, since the answer does not depend on the sign of xy.
    const Random random(round);
    Arrays varied;
    for (const char* name : kInputs) {
      const Array& input = inputs.at(name);
      const double factor = -0.5 - 0.25 * random.uniform(varied.size());
      varied.set(name, with_float_type(input.dtype, [&]<class T>() {
                   const T* const values = input.as<T>();
                   return generate<T>(input.shape, [=](std::int64_t i) {
                     return factor * (values[i] == 0 ? 1 : values[i]);
                   });
                 }));
    }
    return varied;
  }

  std::vector<Params> awkward_cases(const Params& /*defaults*/) const override {
    return elementwise::awkward_cases();
  }

  Params random_case(const Params& /*defaults*/, std::uint64_t seed) const override {
    return elementwise::random_case(seed);
  }
};

const Registration kWorkload(std::make_shared<const Elementwise>());

}  // namespace
}  // namespace bench::elementwise
