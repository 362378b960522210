#include "harness/core/added_params.hpp"

namespace bench {
namespace {

Named<Params>& neutral_by_workload() {
  static Named<Params> all;
  return all;
}

Params neutral_of(std::string_view workload) {
  const Params* const found = neutral_by_workload().find(workload);
  return found != nullptr ? *found : Params();
}

}  // namespace

AddedParams::AddedParams(const std::string& workload, const Params& neutral) {
  neutral_by_workload().set(workload, neutral);
}

bool is_added_param(std::string_view workload, std::string_view name) {
  return neutral_of(workload).contains(name);
}

Params without_neutral_params(std::string_view workload, Params params) {
  for (const auto& [name, value] : neutral_of(workload)) {
    if (params.contains(name) && params.at(name) == value) params.erase(name);
  }
  return params;
}

Params with_neutral_params(std::string_view workload, Params params) {
  for (const auto& [name, value] : neutral_of(workload)) {
    // They come last and in one order, whichever of them were there.
    const ParamValue held = params.contains(name) ? params.at(name) : value;
    params.erase(name);
    params.set(name, held);
  }
  return params;
}

}  // namespace bench
