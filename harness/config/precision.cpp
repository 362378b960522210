#include "harness/config/precision.hpp"

#include <algorithm>

#include "harness/core/error.hpp"
#include "harness/data/convert.hpp"

namespace bench {
namespace {

bool is_half(DType dtype) { return size_of(dtype) == 2; }

std::optional<DType> widest_float(const Arrays& arrays) {
  std::optional<DType> widest;
  for (const auto& [name, array] : arrays) {
    if (!is_float(array.dtype) || size_of(array.dtype) == 1 || widest == DType::f64) continue;
    // Only f32 holds both f16 and bf16.
    const bool is_mixed = widest && widest != array.dtype && is_half(array.dtype);
    widest = is_mixed ? DType::f32 : array.dtype;
  }
  return widest;
}

}  // namespace

std::vector<std::optional<DType>> choose_precisions(const WorkloadInfo& workload,
                                                    const std::vector<DType>& asked,
                                                    const Arrays& given,
                                                    const std::vector<DType>& configured) {
  std::vector<DType> chosen = asked.empty() ? configured : asked;
  if (const std::optional<DType> widest = widest_float(given); widest && asked.empty()) {
    // A JSON config that never mentions a half type has plug-ins that expect none.
    const bool takes_f16 = std::ranges::any_of(configured, is_half) || workload.is_python;
    chosen = {widest == DType::f16 && !takes_f16 ? DType::f32 : *widest};
  }
  if (const auto half = std::ranges::find_if(chosen, is_half);
      half != chosen.end() && !workload.is_own()) {
    throw UsageError(workload.name + " does not run in " + to_string(*half) +
                     "; the built-in workloads take f32 or f64, and one of your own takes any");
  }
  if (!workload.has_precision) return {std::nullopt};
  if (chosen.empty()) return {DType::f32};
  return {chosen.begin(), chosen.end()};
}

Array for_built_in(const Array& array, const std::string& source) {
  if (is_complex(array.dtype)) {
    throw UsageError(source + ": it holds complex numbers, which no built-in workload takes");
  }
  if (is_native(array.dtype)) return array;
  return converted(array, is_float(array.dtype) ? DType::f32 : DType::u8);
}

}  // namespace bench
