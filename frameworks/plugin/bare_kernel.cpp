#include "frameworks/plugin/bare_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "frameworks/plugin/gpu_function.hpp"
#include "frameworks/plugin/signature.hpp"
#include "harness/core/formula.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

/// Formulas may use this, as those of a workload may.
constexpr const char* kFloatBytes = "float_bytes";

std::string argument_text(const KernelLaunch& launch, std::size_t index) {
  return "argument " + std::to_string(index + 1) + ", '" + launch.arguments[index] + "',";
}

bool can_point_at(DType pointee, std::optional<DType> array) {
  if (!array) return is_float(pointee);
  const bool is_byte_mask =
      *array == DType::boolean && is_integer(pointee) && size_of(pointee) == 1;
  return pointee == part_type(*array) || is_byte_mask ||
         (pointee == DType::boolean && *array == DType::u8);
}

/// What is wrong with passing an argument, which is `array` or else a number. Empty if nothing.
std::string fault_of(const KernelParameter& parameter, const ArrayDeclaration* array) {
  if (array == nullptr) return parameter.is_pointer || !parameter.type ? "is a number" : "";
  if (!parameter.is_pointer) return "is an array";
  if (parameter.is_const && array->is_output()) return "is an output";
  if (!parameter.type || can_point_at(*parameter.type, array->type)) return "";
  return "holds " + (array->type ? to_string(*array->type) : "floats");
}

/// Why one of the launch's kernels cannot take these arrays. Empty if it can.
std::string mismatch_of(const KernelLaunch& launch, std::size_t kernel, const Signature& signature,
                        const ArrayDeclarations& arrays) {
  const std::vector<KernelParameter>& parameters = signature.parameters;
  const std::string& name = launch.kernels[kernel];
  if (parameters.size() != launch.arguments.size()) {
    std::vector<std::string> types(parameters.size());
    std::ranges::transform(parameters, types.begin(), &KernelParameter::text);
    return name + " takes " + std::to_string(types.size()) + " arguments (" + join(types, ", ") +
           "), and the config gives " + std::to_string(launch.arguments.size()) + " (" +
           join(launch.arguments, ", ") + ")";
  }
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const std::string fault = fault_of(parameters[index], arrays.find(launch.arguments[index]));
    if (fault.empty()) continue;
    return join({argument_text(launch, index), fault + ",", "and", name, "takes",
                 parameters[index].text, "there"},
                " ");
  }
  return "";
}

ArrayDeclarations declarations_of(const Problem& problem) {
  ArrayDeclarations arrays;
  for (const auto& [name, spec] : problem.inputs) arrays.set(name, {Role::in, spec.dtype});
  for (const auto& [name, spec] : problem.outputs) arrays.set(name, {Role::out, spec.dtype});
  return arrays;
}

/// All that formulas can name. The float type is that of the first array which holds one.
Params formula_values(Params knobs, const Problem& problem) {
  for (const auto& [name, array] : declarations_of(problem)) {
    if (!is_float(*array.type) || knobs.contains(kFloatBytes)) continue;
    knobs.set(kFloatBytes, size_of(*array.type));
  }
  if (!knobs.contains(kFloatBytes)) knobs.set(kFloatBytes, size_of(DType::f32));
  knobs.update(problem.params);
  return knobs;
}

unsigned count_of(const char* what, const std::string& formula, const Params& values) {
  const double count = Formula(formula, "")(values);
  const std::string fault = std::string(what) + " " + formula + " comes to " + exact_text(count);
  if (count < 0 || count != std::trunc(count)) {
    throw std::runtime_error(fault + "; make it whole, as in ceil(n / BLOCK)");
  }
  if (count > std::numeric_limits<int>::max()) throw Unsupported(fault + ", which is too many");
  return static_cast<unsigned>(count);
}

gpu::Extents extents_of(const char* what, const std::vector<std::string>& formulas,
                        const Params& values) {
  gpu::Extents extents{1, 1, 1};
  for (std::size_t axis = 0; axis < formulas.size(); ++axis) {
    extents.at(axis) = count_of(what, formulas[axis], values);
  }
  return extents;
}

class BareKernel final : public Kernel {
 public:
  BareKernel(const KernelLaunch& launch, const std::filesystem::path& fatbin, const Params& knobs,
             const Problem& problem)
      : slots_(launch.arguments.size()) {
    const Params values = formula_values(knobs, problem);
    for (const std::string& formula : launch.where) {
      if (Formula(formula, "")(values) == 0) throw Unsupported("it is only for " + formula);
    }
    const Signature signature = fitting_signature(launch, fatbin, declarations_of(problem));
    for (std::size_t index = 0; index < slots_.size(); ++index) {
      addresses_.push_back(static_cast<void*>(&slots_[index]));
      if (signature.parameters[index].is_pointer) {
        arrays_.emplace_back(index, launch.arguments[index]);
      } else {
        set_number(launch, index, signature.parameters[index], values);
      }
    }
    function_ = gpu::load_function(fatbin, signature.symbol,
                                   {.grid = extents_of("the grid's", launch.grid, values),
                                    .block = extents_of("the block's", launch.block, values),
                                    .shared_bytes = count_of("shared", launch.shared, values)});
  }

  void run(const Call& call) override {
    for (const auto& [index, name] : arrays_) {
      slots_[index] = (call.outputs.contains(name) ? call.outputs : call.inputs).at(name).data;
    }
    function_(addresses_.data(), call.stream);
  }

 private:
  static Signature fitting_signature(const KernelLaunch& launch,
                                     const std::filesystem::path& fatbin,
                                     const ArrayDeclarations& arrays) {
    std::vector<std::string> mismatches;
    for (const Signature& signature : read_signatures(fatbin, launch.kernels)) {
      const std::string mismatch = mismatch_of(launch, mismatches.size(), signature, arrays);
      if (mismatch.empty()) return signature;
      mismatches.push_back(mismatch);
    }
    throw Unsupported(join(mismatches, "; "));
  }

  void set_number(const KernelLaunch& launch, std::size_t index, const KernelParameter& parameter,
                  const Params& values) {
    const double value = Formula(launch.arguments[index], "")(values);
    if (!can_hold(*parameter.type, value)) {
      throw Unsupported(argument_text(launch, index) + " is " + exact_text(value) + ", which " +
                        parameter.text + " cannot hold");
    }
    from_doubles(*parameter.type, &value, 1, static_cast<void*>(&slots_[index]));
  }

  /// One for each argument. No number is wider than a pointer.
  std::vector<void*> slots_;
  std::vector<void*> addresses_;
  /// The slots that point at arrays.
  std::vector<std::pair<std::size_t, std::string>> arrays_;
  gpu::Function function_;
};

}  // namespace

void require_known_names(const KernelLaunch& launch, const WorkloadInfo& workload,
                         const Params& knobs) {
  if (workload.arrays.empty()) return;  // Each case has its own, which set-up checks.
  std::vector<std::string> numbers = knobs.names();
  for (const ParamSpec& spec : workload.params) numbers.push_back(spec.name);
  numbers.emplace_back(kFloatBytes);
  const auto require = [&](const std::string& place, const std::string& text, bool is_argument) {
    const Formula formula(text, place + ": ");
    for (const std::string& name : formula.names()) {
      if (std::ranges::count(numbers, name) > 0) continue;
      std::vector<std::string> known = numbers;
      if (is_argument && name == text) {
        std::ranges::copy(workload.arrays.names(), std::back_inserter(known));
      }
      throw formula.error(unknown_name("name", name, known).what());
    }
  };
  for (const std::string& argument : launch.arguments) {
    if (!workload.arrays.contains(argument)) require("arguments", argument, true);
  }
  for (const std::string& extent : launch.grid) require("grid", extent, false);
  for (const std::string& extent : launch.block) require("block", extent, false);
  require("shared", launch.shared, false);
  for (const auto& [name, array] : workload.arrays) {
    if (array.is_output() && std::ranges::count(launch.arguments, name) == 0) {
      throw UsageError("the output '" + name + "' is not among its arguments");
    }
  }
}

void require_matching_arguments(const KernelLaunch& launch, const WorkloadInfo& workload,
                                const std::filesystem::path& fatbin) {
  if (workload.arrays.empty()) return;
  std::size_t kernel = 0;
  for (const Signature& signature : read_signatures(fatbin, launch.kernels)) {
    const std::string mismatch = mismatch_of(launch, kernel++, signature, workload.arrays);
    if (!mismatch.empty()) throw UsageError(mismatch);
  }
}

Implementation bare_kernel(const KernelLaunch& launch, const std::filesystem::path& fatbin,
                           const Params& knobs) {
  return {.workload = launch.workload, .device = "cuda", .setup = [=](const Problem& problem) {
            const std::string binary = problem.binary.empty() ? fatbin.string() : problem.binary;
            return std::make_unique<BareKernel>(launch, binary, knobs, problem);
          }};
}

}  // namespace bench
