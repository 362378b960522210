#include <algorithm>

#include "harness/core/added_params.hpp"
#include "harness/core/registry.hpp"
#include "harness/data/numpy_random.hpp"
#include "harness/data/vary.hpp"
#include "harness/define/given.hpp"
#include "workloads/knn/cases.hpp"
#include "workloads/knn/reference.hpp"
#include "workloads/support/search_params.hpp"
#include "workloads/support/underflow.hpp"

namespace bench::knn {
namespace {

constexpr double kLargestSeed = 0xFFFFFFFF;
constexpr std::int64_t kMostClasses = std::int64_t{1} << 53;

std::int64_t count_classes(const Array& given) {
  const Array labels = integer_column("labels", given);
  const std::span values = labels.values<std::int64_t>();
  const auto bad = std::ranges::find_if(
      values, [](std::int64_t label) { return label < 0 || label >= kMostClasses; });
  if (bad != values.end()) {
    throw bad_element("labels", labels, bad - values.begin(), "; number the classes from 0");
  }
  return values.empty() ? 1 : std::ranges::max(values) + 1;
}

void require_matching_shapes(const Request& request) {
  const Array* train = request.given.find("train");
  const Array* queries = request.given.find("queries");
  if (train != nullptr) require_table("train", *train);
  if (queries != nullptr) require_table("queries", *queries);
  if (train == nullptr) return;
  if (queries != nullptr && train->shape[1] != queries->shape[1]) {
    throw BadInput("queries", "has " + std::to_string(queries->shape[1]) +
                                  " columns and 'train' has " + std::to_string(train->shape[1]) +
                                  "; both need the same dim");
  }
  if (request.given.contains("labels")) require_one_per_row(request, "labels", "train");
}

void follow_contents(Request& request) {
  const bool has_train = request.given.contains("train");
  if (has_train) drop_params(request, {"seed_train"}, "train");
  if (request.given.contains("queries")) {
    drop_params(request, {"seed_query"}, "queries");
    if (has_train) drop_params(request, {"distribution"}, "train");
  }
  if (const Array* labels = request.given.find("labels")) {
    follow_input(request, "classes", count_classes(*labels), "labels");
  } else if (has_train) {
    follow_input(request, "classes", 1, "train");
  }
}

Array make_table(const Request& request, std::string_view name, std::string_view size_param,
                 std::string_view seed_param) {
  const Params& params = request.params;
  const ArraySpec spec{*request.precision, {params.integer(size_param), params.integer("dim")}};
  if (const Array* given = request.given.find(name)) {
    const double limit = largest_to_square(spec.dtype, 16.0 * spec.shape[1]);
    require_magnitudes(name, *given, limit, spec.dtype, NonFinite::refused);
    if (metric_of(params) == Metric::cosine) refuse_underflow(name, *given, spec.dtype);
    return converted(*given, spec.dtype);
  }
  const std::int64_t seed = params.integer(seed_param);
  if (params.text("distribution") == "uniform") return numpy_rand(seed, spec);
  const Population population{.distribution = params.text("distribution"),
                              .seed = static_cast<std::uint64_t>(params.contains("seed_train")
                                                                     ? params.integer("seed_train")
                                                                     : seed),
                              .size = params.integer("train_size")};
  return draw_points(population, spec, Random(seed));
}

Array make_labels(const Request& request) {
  if (const Array* given = request.given.find("labels")) return integer_column("labels", *given);
  const Params& params = request.params;
  if (request.given.contains("train")) return Array(DType::i64, {params.integer("train_size")});
  return numpy_randint(params.integer("seed_train"), params.integer("classes"),
                       params.integer("train_size"));
}

bool has_scores(const Params& params) { return params.text("scores") == "on"; }

WorkloadInfo declaration() {
  return {
      .name = "knn",
      .summary = "k-nearest-neighbour classification",
      .params = {{.name = "train_size", .help = "training rows", .min = 1, .is_size = true},
                 {.name = "query_size", .help = "rows to classify", .is_size = true},
                 {.name = "dim", .help = "values in a row", .min = 1, .is_size = true},
                 {.name = "k", .help = "neighbours that vote", .min = 1, .is_size = true},
                 {.name = "classes",
                  .help = "labels are below this",
                  .min = 1,
                  .max = kMostClasses,
                  .is_size = true},
                 {.name = "seed_train", .help = "seed of train and labels", .max = kLargestSeed},
                 {.name = "seed_query", .help = "seed of queries", .max = kLargestSeed},
                 distribution_param(),
                 tensor_cores_param(),
                 {.name = "metric",
                  .help = "what makes a row near",
                  .kind = ParamSpec::Kind::text,
                  .choices = {"euclidean", "cosine", "dot"}},
                 {.name = "scores",
                  .help = "whether the neighbours' scores are an output",
                  .kind = ParamSpec::Kind::text,
                  .choices = {"off", "on"}}},
      .arrays = {{"train", {Role::in, kFloat, {"train_size", "dim"}}},
                 {"labels", {Role::in, DType::i64, {"train_size"}}},
                 {"queries", {Role::in, kFloat, {"query_size", "dim"}}},
                 {"neighbors", {Role::out, DType::i64, {"query_size", "k"}}},
                 {"predictions", {Role::out, DType::i64, {"query_size"}}},
                 {"scores", {Role::out, kFloat, {"query_size", "k"}}}},
      .flops = "2 * query_size * train_size * dim"};
}

class Knn final : public Workload {
 public:
  Knn() : Workload(declaration()) {}

  void settle(Request& request) const override {
    require_matching_shapes(request);
    follow_shapes(info().arrays, request);
    follow_contents(request);
    const Params& params = request.params;
    if (params.integer("k") > params.integer("train_size")) {
      throw UsageError("k is " + to_string(params.at("k")) + ", but there are only " +
                       to_string(params.at("train_size")) + " training rows; lower k with --set");
    }
  }

  ArrayDeclarations arrays(const Request& request) const override {
    ArrayDeclarations declared = info().arrays;
    if (!has_scores(request.params)) declared.erase("scores");
    return declared;
  }

  ArraySpecs output_specs(const Params& params, const Arrays& inputs) const override {
    ArraySpecs outputs = Workload::output_specs(params, inputs);
    if (!has_scores(params)) outputs.erase("scores");
    return outputs;
  }

  Arrays make_inputs(const Request& request) const override {
    return {{"train", make_table(request, "train", "train_size", "seed_train")},
            {"labels", make_labels(request)},
            {"queries", make_table(request, "queries", "query_size", "seed_query")}};
  }

  std::unique_ptr<Reference> make_reference(const Request& request, const Arrays& inputs,
                                            Coverage coverage) const override {
    return knn::make_reference(inputs, request.params.integer("k"), metric_of(request.params),
                               coverage);
  }

  /// Turning the columns of both tables alike keeps every distance, and so the cost of a search.
  Arrays vary(const Request& /*request*/, const Arrays& inputs,
              std::uint64_t round) const override {
    return {{"train", turned(inputs.at("train"), round)},
            {"labels", turned(inputs.at("labels"), round + 1)},
            {"queries", turned(inputs.at("queries"), round)}};
  }

  std::vector<Params> awkward_cases(const Params& /*defaults*/) const override {
    return knn::awkward_cases();
  }

  Params random_case(const Params& /*defaults*/, std::uint64_t seed) const override {
    return knn::random_case(seed);
  }
};

const Registration kWorkload(std::make_shared<const Knn>());
const AddedParams kAdded("knn", {{"metric", "euclidean"}, {"scores", "off"}});

}  // namespace
}  // namespace bench::knn
