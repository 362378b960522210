#include "harness/gate/baseline.hpp"

#include <algorithm>

#include "harness/config/entrants.hpp"
#include "harness/core/registry.hpp"
#include "harness/gate/roster.hpp"

namespace bench {
namespace {

bool has_workload(const std::string& name) {
  return std::ranges::any_of(registry().workloads(),
                             [&](const Workload* known) { return known->info().name == name; });
}

}  // namespace

Baseline::Baseline(const std::string& file, Catalog& catalog, Names& workloads,
                   const Selection& options) {
  if (is_plugin_source(file)) {
    take_plugin(file, catalog, workloads);
  } else {
    // A bare name means the file here before it means a program on the PATH.
    take_executable(std::filesystem::exists(file) ? std::filesystem::absolute(file).string() : file,
                    catalog, workloads, options);
  }
}

void Baseline::take_plugin(const std::string& source, Catalog& catalog, Names& workloads) {
  kernels_ = catalog.plugins().kernels_in(source, catalog.first_flags(workloads));
  const Implementation& first = kernels_.front();
  for (const std::string& workload : workloads) {
    require_plugin_of({registry().workload(workload).info().name}, first, source);
  }
  if (!first.workload.empty()) workloads = {first.workload};
}

void Baseline::take_executable(const std::string& file, const Catalog& catalog, Names& workloads,
                               const Selection& options) {
  roster_ = read_roster(file);
  const bool takes_all = workloads.empty() && catalog.suite().empty() &&
                         catalog.configured_workloads().empty() && options.inputs.empty();
  const bool takes_built_ins = options.impls.empty() && options.plugins.empty();
  for (const Implementation& theirs : roster_) {
    if (has_workload(theirs.workload)) {
      if (offers_impl(theirs.workload, theirs.name)) continue;
      registry().add(theirs);
      lent_.insert(&registry().implementation(theirs.workload, theirs.name));
    } else if ((takes_all || has(workloads, theirs.workload)) &&
               theirs.origin == Implementation::Origin::built_in &&
               (takes_built_ins || has(options.impls, theirs.name) ||
                has(options.impls, theirs.device))) {
      orphans_.push_back(theirs);
    }
  }
  const std::size_t dropped = std::erase_if(workloads, [&](const std::string& name) {
    return std::ranges::count(orphans_, name, &Implementation::workload) > 0;
  });
  only_orphans_ = dropped > 0 && workloads.empty();
}

Pairing Baseline::pairing_for(const Entrant& entrant) const {
  const Implementation* const ours = entrant.implementation;
  Pairing pairing{.candidate = lent_.contains(ours) ? nullptr : ours,
                  .tolerance = entrant.tolerance};
  for (const Implementation& theirs : kernels_) {
    const std::string kernel = kernel_of(theirs);
    if (kernels_.size() == 1 || kernel == kernel_of(*ours) || kernel == ours->name) {
      pairing.baseline = &theirs;
    }
  }
  for (const Implementation& theirs : roster_) {
    if (theirs.workload == ours->workload && theirs.name == ours->name) pairing.baseline = &theirs;
  }
  return pairing;
}

}  // namespace bench
