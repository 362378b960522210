#include <algorithm>
#include <cmath>

#include "harness/core/registry.hpp"
#include "harness/data/parallel.hpp"
#include "harness/define/given.hpp"
#include "workloads/ragged/cases.hpp"
#include "workloads/ragged/patterns.hpp"
#include "workloads/ragged/reference.hpp"
#include "workloads/ragged/variation.hpp"

namespace bench::ragged {
namespace {

using Kind = Slice::Kind;

std::string numpy_name(DType dtype) {
  const char kind = to_string(dtype).front();
  const std::string bits = std::to_string(8 * size_of(dtype));
  return (kind == 'f' ? "float" : kind == 'u' ? "uint" : "int") + bits;
}

std::int64_t count_sequences(const Request& request, std::string_view offsets) {
  const std::int64_t length = column_length(offsets, request.given.at(offsets));
  if (length == 0) throw BadInput(offsets, "is empty; it needs one offset more than it has lists");
  return length - 1;
}

void follow_given(Request& request) {
  for (const char* name : {"outer", "inner", "values"}) {
    if (request.given.contains(name)) continue;
    throw BadInput(name, "is missing; give outer, inner and values together, or one file as lists");
  }
  const Array& values = request.given.at("values");
  if (size_of(values.dtype) < 4) {
    throw BadInput("values", "holds " + numpy_name(values.dtype) +
                                 "; save the values in a type of 4 or 8 bytes");
  }
  const bool is_narrow = request.given.at("outer").dtype == DType::i32 &&
                         request.given.at("inner").dtype == DType::i32;
  follow_input(request, "rows", count_sequences(request, "outer"), "outer");
  follow_input(request, "index_type", is_narrow ? "int32" : "int64", "outer");
  follow_input(request, "value_type", numpy_name(values.dtype), "values");
  drop_params(request, {"pattern", "seed", "unused"}, "outer");
}

Extent extent_of(const Request& request) {
  if (request.given.empty()) return estimate_extent(request.params);
  return {.lists = static_cast<double>(count_sequences(request, "inner")),
          .values = static_cast<double>(column_length("values", request.given.at("values")))};
}

/// The outputs of a slice that takes this many lists and values.
ArrayDeclarations outputs_of(Kind kind, DType index, DType value, const Extent& taken) {
  const ArrayDeclaration row_starts{Role::out, index, {"rows"}};
  const ArrayDeclaration row_offsets{Role::out, index, {"rows + 1"}};
  const ArrayDeclaration items{Role::out, value, {Formula(taken.values)}};
  if (kind == Kind::list_view) return {{"starts", row_starts}, {"stops", row_starts}};
  if (kind != Kind::range) return {{"offsets", row_offsets}, {"items", items}};
  return {{"row_offsets", row_offsets},
          {"offsets", {Role::out, index, {Formula(taken.lists + 1)}}},
          {"items", items}};
}

/// `target` says in words what the offsets point into, of which there are `limit`.
template <class Index>
void require_offsets(std::string_view name, const Array& array, std::int64_t limit,
                     const std::string& target) {
  const Index* const offsets = array.as<Index>();
  const auto refuse = [&](std::int64_t position, const std::string& problem) {
    throw bad_element(name, array, position, problem);
  };
  for_each_block(array.size(), kLightBlock, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      if (offsets[i] < 0) refuse(i, "; offsets cannot be negative");
      if (offsets[i] > limit) refuse(i, ", beyond the " + std::to_string(limit) + " " + target);
      if (i > 0 && offsets[i] < offsets[i - 1]) {
        refuse(i, ", after " + std::to_string(offsets[i - 1]) + "; offsets cannot fall");
      }
    }
  });
}

template <class Index>
Arrays checked_inputs(Arrays inputs) {
  for (auto& [name, array] : inputs) {
    array.shape = {array.size()};
    if (name != "values" && array.dtype != dtype_of<Index>()) array = integer_column(name, array);
  }
  const Array& inner = inputs.at("inner");
  require_offsets<Index>("outer", inputs.at("outer"), inner.size() - 1, "lists of 'inner'");
  require_offsets<Index>("inner", inner, inputs.at("values").size(), "elements of 'values'");
  return {{"outer", inputs.at("outer")}, {"inner", inner}, {"values", inputs.at("values")}};
}

ParamSpec choice(std::string name, std::string help, std::vector<std::string> choices) {
  return {.name = std::move(name),
          .help = std::move(help),
          .kind = ParamSpec::Kind::text,
          .choices = std::move(choices)};
}

WorkloadInfo declaration() {
  return {
      .name = "ragged",
      .summary = "slicing lists of lists, as Awkward Array does",
      .params = {{.name = "rows", .help = "rows, each a list of lists", .is_size = true},
                 choice("slice", "':,I', ':,:,I' or ':,START:STOP:STEP'", {}),
                 choice("form", "copy the values, or for ':,I' point at them", {"packed", "view"}),
                 choice("index_type", "type of the offsets", {"int32", "int64"}),
                 choice("value_type", "type of the values",
                        {"int64", "int32", "uint64", "uint32", "float64", "float32"}),
                 choice("pattern", "lengths of generated rows and lists", pattern_names()),
                 {.name = "unused",
                  .help = "lists and values at each end that no row uses",
                  .is_size = true},
                 {.name = "seed", .help = "seed of the lengths"}},
      .inputs = {"outer", "inner", "values", "lists"}};
}

class Ragged final : public Workload {
 public:
  Ragged() : Workload(declaration()) {}

  void settle(Request& request) const override {
    if (!request.given.empty()) follow_given(request);
  }

  ArrayDeclarations arrays(const Request& request) const override {
    const Kind kind = slice_of(request.params).kind;
    const DType index = parse_dtype(request.params.text("index_type"));
    const DType value = parse_dtype(request.params.text("value_type"));
    const Extent extent = extent_of(request);
    const Extent most{.lists = std::ceil(extent.lists), .values = std::ceil(extent.values)};
    ArrayDeclarations all{{"outer", {Role::in, index, {"rows + 1"}}},
                          {"inner", {Role::in, index, {Formula(most.lists + 1)}}},
                          {"values", {Role::in, value, {Formula(most.values)}}}};
    all.update(outputs_of(kind, index, value, most));
    return all;
  }

  Arrays make_inputs(const Request& request) const override {
    if (request.given.empty()) return generate_lists(request.params);
    if (request.params.text("index_type") == "int32") {
      return checked_inputs<std::int32_t>(request.given);
    }
    return checked_inputs<std::int64_t>(request.given);
  }

  ArraySpecs output_specs(const Params& params, const Arrays& inputs) const override {
    const Slice slice = slice_of(params);
    const Taken taken = count_taken(inputs, slice);
    const Extent extent{static_cast<double>(taken.lists), static_cast<double>(taken.values)};
    ArraySpecs specs;
    for (const auto& [name, array] :
         outputs_of(slice.kind, inputs.at("outer").dtype, inputs.at("values").dtype, extent)) {
      specs.set(name, array.spec(params, DType::f32));
    }
    return specs;
  }

  Cost cost(const Params& params, const Arrays& inputs, const ArraySpecs& outputs) const override {
    const Array& inner = inputs.at("inner");
    const Taken taken = count_taken(inputs, slice_of(params));
    // A list needs two offsets, which neighbouring lists share.
    const std::int64_t offsets_read = std::min(2 * taken.lists, inner.size());
    const std::int64_t value_bytes = outputs.contains("items") ? outputs.at("items").bytes() : 0;
    return {.bytes = inputs.at("outer").bytes() + offsets_read * size_of(inner.dtype) +
                     value_bytes + total_bytes(outputs)};
  }

  std::unique_ptr<Reference> make_reference(const Request& request, const Arrays& inputs,
                                            Coverage /*coverage*/) const override {
    return ragged::make_reference(inputs, slice_of(request.params));
  }

  Arrays vary(const Request& /*request*/, const Arrays& inputs,
              std::uint64_t round) const override {
    return varied(inputs, round);
  }

  std::vector<Params> awkward_cases(const Params& /*defaults*/) const override {
    return ragged::awkward_cases();
  }

  Params random_case(const Params& /*defaults*/, std::uint64_t seed) const override {
    return ragged::random_case(seed);
  }
};

const Registration kWorkload(std::make_shared<const Ragged>());

}  // namespace
}  // namespace bench::ragged
