#include "harness/diagnose/shrink.hpp"

#include <algorithm>
#include <cstdint>

namespace bench {
namespace {

/// The boldest first.
std::vector<ParamValue> simpler_values(const ParamSpec& spec, const ParamValue& value,
                                       const ParamValue& usual) {
  if (!spec.is_size) return value == usual ? std::vector<ParamValue>{} : std::vector{usual};
  const std::int64_t size = std::get<std::int64_t>(value);
  const auto least = static_cast<std::int64_t>(std::max(0.0, spec.min));
  std::vector<ParamValue> sizes;
  std::int64_t tried = least - 1;
  const auto add = [&](std::int64_t smaller) {
    if (smaller > tried && smaller < size) sizes.emplace_back(tried = smaller);
  };
  // The smallest few one by one: a fault that depends on a remainder comes and goes with the size.
  for (std::int64_t above = 0; above < 4; ++above) add(least + above);
  for (std::int64_t cut = (size - least) / 2; cut > 0; cut /= 2) add(size - cut);
  return sizes;
}

}  // namespace

Params shrink(const std::vector<ParamSpec>& specs, const Params& defaults, Params failing,
              const std::function<bool(const Params&)>& fails) {
  const auto simplify = [&](const ParamSpec& spec) {
    for (const ParamValue& value :
         simpler_values(spec, failing.at(spec.name), defaults.at(spec.name))) {
      Params candidate = failing;
      candidate.set(spec.name, value);
      if (!fails(candidate)) continue;
      failing = candidate;
      return true;
    }
    return false;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const ParamSpec& spec : specs) {
      while (failing.contains(spec.name) && simplify(spec)) changed = true;
    }
  }
  return failing;
}

}  // namespace bench
