#include "apps/bench/gate_baseline.hpp"

#include <algorithm>

#include "harness/config/entrants.hpp"
#include "harness/config/names.hpp"
#include "harness/core/registry.hpp"
#include "harness/gate/roster.hpp"

namespace bench {
namespace {

bool has_workload(const std::string& name) {
  return std::ranges::any_of(registry().workloads(),
                             [&](const Workload* known) { return known->info().name == name; });
}

}  // namespace

Baseline::Baseline(const std::string& file, CaseOptions& options) {
  options.catalog();
  if (has({".so", ".c", ".cpp", ".cu", ".py"}, std::filesystem::path(file).extension())) {
    take_plugin(file, options);
  } else {
    // A bare name means the file here before it means a program on the PATH.
    take_executable(std::filesystem::exists(file) ? std::filesystem::absolute(file).string() : file,
                    options);
  }
}

void Baseline::take_plugin(const std::string& file, CaseOptions& options) {
  plugin_ = options.extension.load_plugin(file, options.selection);
  for (const std::string& workload : options.workloads) {
    require_plugin_of({registry().workload(workload).info().name}, *plugin_, file);
  }
  options.workloads = {plugin_->workload};
}

void Baseline::take_executable(const std::string& file, CaseOptions& options) {
  roster_ = read_roster(file);
  const Selection& selection = options.selection;
  const bool takes_all =
      options.workloads.empty() && options.configs.empty() && selection.inputs.empty();
  const bool takes_built_ins = selection.impls.empty() && selection.plugins.empty();
  for (const Implementation& theirs : roster_) {
    if (has_workload(theirs.workload)) {
      if (offers_impl(theirs.workload, theirs.name)) continue;
      registry().add(theirs);
      lent_.insert(&registry().implementation(theirs.workload, theirs.name));
    } else if ((takes_all || has(options.workloads, theirs.workload)) &&
               theirs.origin == Implementation::Origin::built_in &&
               (takes_built_ins || has(selection.impls, theirs.name) ||
                has(selection.impls, theirs.device))) {
      orphans_.push_back(theirs);
    }
  }
  const std::size_t dropped = std::erase_if(options.workloads, [&](const std::string& name) {
    return std::ranges::count(orphans_, name, &Implementation::workload) > 0;
  });
  only_orphans_ = dropped > 0 && options.workloads.empty();
}

Pairing Baseline::pairing_for(const Entrant& entrant) const {
  const Implementation* const ours = entrant.implementation;
  Pairing pairing{.candidate = lent_.contains(ours) ? nullptr : ours,
                  .tolerance = entrant.tolerance};
  if (plugin_) pairing.baseline = &*plugin_;
  for (const Implementation& theirs : roster_) {
    if (theirs.workload == ours->workload && theirs.name == ours->name) pairing.baseline = &theirs;
  }
  return pairing;
}

}  // namespace bench
