#include "harness/diagnose/trials.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "harness/core/added_params.hpp"
#include "harness/core/error.hpp"

namespace bench {
namespace {

bool is_chosen(const Case& which, const std::string& name) {
  return std::ranges::count(which.request.chosen, name) > 0;
}

/// `params` once for each code path that a parameter can pick in this implementation.
std::vector<Params> on_every_path(const Case& base, const Implementation& implementation,
                                  const Params& params) {
  std::vector<Params> all{params};
  for (const ParamSpec& spec : base.workload->info().params) {
    if (spec.picks_path_of != implementation.name || is_chosen(base, spec.name)) continue;
    std::vector<Params> more;
    for (const Params& earlier : all) {
      for (const std::string& choice : spec.choices) {
        more.emplace_back(earlier).set(spec.name, choice);
      }
    }
    all = std::move(more);
  }
  return all;
}

std::string identity_of(const Request& request) {
  std::string identity = request.precision ? to_string(*request.precision) : "";
  identity += '\n' + request.values;
  for (const auto& [name, value] : request.params) identity += '\n' + to_string(value);
  return identity;
}

}  // namespace

std::optional<Case> case_with(const Case& base, const Params& params,
                              std::optional<DType> precision) {
  Case which = base;
  which.request.params = params;
  which.request.precision = precision;
  for (const auto& [name, value] : params) {
    if (value != base.request.params.at(name) && !is_chosen(base, name)) {
      which.request.chosen.push_back(name);
    }
  }
  try {
    which.footprint = which.workload->plan(which.request);
  } catch (const UsageError&) {
    return std::nullopt;
  }
  return which;
}

std::vector<Case> trials_of(const Case& base, const Implementation& implementation,
                            const TrialPlan& plan) {
  const Params& defaults = base.request.params;
  std::vector<std::optional<DType>> precisions{base.request.precision};
  if (plan.both_precisions && base.request.precision) {
    precisions.emplace_back(base.request.precision == DType::f32 ? DType::f64 : DType::f32);
  }

  std::vector<Case> trials;
  std::set<std::string> seen;
  const auto keep = [&](std::optional<Case> which) {
    if (which && seen.insert(identity_of(which->request)).second) {
      trials.push_back(*std::move(which));
    }
  };
  const bool is_plugin = implementation.origin == Implementation::Origin::plugin;
  const auto add = [&](const Params& changes, std::optional<DType> precision) {
    Params params = defaults;
    for (const auto& [name, value] : changes) {
      // A plug-in may be older than the parameter, so it meets only the values that the user sets.
      if (is_plugin && is_added_param(base.workload->info().name, name)) continue;
      if (params.contains(name) && !is_chosen(base, name)) params.set(name, value);
    }
    for (const Params& path : on_every_path(base, implementation, params)) {
      keep(case_with(base, path, precision));
    }
  };

  if (plan.selected) keep(base);
  if (plan.awkward) {
    for (const Params& changes : base.workload->awkward_cases(defaults)) {
      for (const std::optional<DType>& precision : precisions) add(changes, precision);
    }
    for (const std::string& values : base.workload->awkward_values()) {
      if (!base.request.values.empty()) break;
      Case changed = base;
      changed.request.values = values;
      for (const auto& precision : precisions) keep(case_with(changed, defaults, precision));
    }
  }
  for (std::int64_t number = 0; number < plan.random; ++number) {
    const std::uint64_t seed = (plan.seed << 32) + number;
    add(base.workload->random_case(defaults, seed), precisions[number % precisions.size()]);
  }
  return trials;
}

}  // namespace bench
