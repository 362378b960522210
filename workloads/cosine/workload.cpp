#include "workloads/cosine/workload.hpp"

#include "harness/core/registry.hpp"
#include "harness/data/generate.hpp"
#include "harness/data/vary.hpp"
#include "harness/define/given.hpp"
#include "workloads/cosine/cases.hpp"
#include "workloads/cosine/reference.hpp"
#include "workloads/support/search_params.hpp"
#include "workloads/support/underflow.hpp"

namespace bench::cosine {
namespace {

Array make_vectors(const Request& request) {
  const Params& params = request.params;
  const ArraySpec spec{*request.precision, {params.integer("count"), params.integer("dim")}};
  if (const Array* given = request.given.find("vectors")) {
    const double limit = largest_to_square(spec.dtype, 4.0 * spec.shape[1]);
    require_magnitudes("vectors", *given, limit, spec.dtype, NonFinite::refused);
    refuse_underflow("vectors", *given, spec.dtype);
    return converted(*given, spec.dtype);
  }
  const std::uint64_t seed = params.integer("seed");
  return draw_points({params.text("distribution"), seed, spec.shape[0]}, spec, Random(seed));
}

Array make_ids(const Request& request) {
  if (const Array* given = request.given.find("ids")) return integer_column("ids", *given);
  return generate<std::int64_t>({request.params.integer("count")},
                                [](std::int64_t row) { return row; });
}

WorkloadInfo declaration() {
  return {.name = "cosine",
          .summary = "each vector's most similar other vector",
          .params = {{.name = "count", .help = "vectors", .is_size = true},
                     {.name = "dim", .help = "values in a vector", .min = 1, .is_size = true},
                     {.name = "seed", .help = "seed of the vectors"},
                     {.name = "among",
                      .help = "a row's candidates: every other row, or those before it",
                      .kind = ParamSpec::Kind::text,
                      .choices = {"all", "earlier"}},
                     distribution_param(),
                     tensor_cores_param()},
          .arrays = {{"vectors", {Role::in, kFloat, {"count", "dim"}}},
                     {"ids", {Role::in, DType::i64, {"count"}}},
                     {"match", {Role::out, DType::i64, {"count"}}},
                     {"match_id", {Role::out, DType::i64, {"count"}}},
                     {"similarity", {Role::out, kFloat, {"count"}}}},
          // Similarity is symmetric, so either choice of `among` needs each pair once.
          .flops = "count * max(0, count - 1) * dim"};
}

class Cosine final : public Workload {
 public:
  Cosine() : Workload(declaration()) {}

  void settle(Request& request) const override {
    if (const Array* vectors = request.given.find("vectors")) {
      require_table("vectors", *vectors);
      if (request.given.contains("ids")) require_one_per_row(request, "ids", "vectors");
      drop_params(request, {"seed", "distribution"}, "vectors");
    }
    follow_shapes(info().arrays, request);
  }

  Arrays make_inputs(const Request& request) const override {
    return {{"vectors", make_vectors(request)}, {"ids", make_ids(request)}};
  }

  std::unique_ptr<Reference> make_reference(const Request& request, const Arrays& inputs,
                                            Coverage coverage) const override {
    return cosine::make_reference(inputs, among_of(request.params), coverage);
  }

  Arrays vary(const Request& /*request*/, const Arrays& inputs,
              std::uint64_t round) const override {
    // The ids move too, so that even generated ones are not the row numbers.
    return {{"vectors", turned(inputs.at("vectors"), round)},
            {"ids", turned(inputs.at("ids"), round)}};
  }

  std::vector<Params> awkward_cases(const Params& /*defaults*/) const override {
    return cosine::awkward_cases();
  }

  Params random_case(const Params& /*defaults*/, std::uint64_t seed) const override {
    return cosine::random_case(seed);
  }
};

const Registration kWorkload(std::make_shared<const Cosine>());

}  // namespace
}  // namespace bench::cosine
