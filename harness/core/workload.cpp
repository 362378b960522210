#include "harness/core/workload.hpp"

#include <algorithm>

#include "harness/core/dice.hpp"

namespace bench {
namespace {

std::int64_t admitted(const ParamSpec& spec, std::int64_t size) {
  return static_cast<std::int64_t>(std::clamp(static_cast<double>(size), spec.min, spec.max));
}

}  // namespace

std::vector<Params> Workload::awkward_cases(const Params& defaults) const {
  std::vector<Params> cases{{}};
  const auto add = [&](const Params& changes) {
    if (std::ranges::count(cases, changes) == 0) cases.push_back(changes);
  };
  for (const std::int64_t edge : {0, 1, 2, 7, 31, 32, 33, 127, 129, 255, 256, 257, 1023, 1025}) {
    Params together;
    for (const ParamSpec& spec : info().params) {
      if (!spec.is_size || !defaults.contains(spec.name)) continue;
      add({{spec.name, admitted(spec, edge)}});
      // All at once could be far more work than the defaults, were any to grow.
      together.set(spec.name, admitted(spec, std::min(edge, defaults.integer(spec.name))));
    }
    add(together);
  }
  return cases;
}

Params Workload::random_case(const Params& defaults, std::uint64_t seed) const {
  Dice dice(seed);
  Params changes;
  for (const ParamSpec& spec : info().params) {
    if (!defaults.contains(spec.name)) continue;
    if (spec.is_size) {
      changes.set(spec.name, admitted(spec, dice.size(0, 2 * defaults.integer(spec.name))));
    } else if (spec.name == "seed" && spec.kind == ParamSpec::Kind::integer) {
      changes.set(spec.name, admitted(spec, dice.between(0, 9999)));
    }
  }
  return changes;
}

}  // namespace bench
