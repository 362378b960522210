#pragma once

#include <string>
#include <vector>

#include "harness/config/catalog.hpp"
#include "harness/core/case.hpp"

namespace bench {

/// Whether `--impl NAME` means anything for this workload.
bool offers_impl(const std::string& workload, const std::string& name);

UsageError unknown_impl(const std::vector<std::string>& workloads, const std::string& name);

/// Throws UsageError unless the plug-in from `file` names a workload that is registered.
void require_known_workload(const Implementation& plugin, const std::string& file);

/// Throws UsageError unless the plug-in from `file` implements one of `workloads`.
void require_plugin_of(const std::vector<std::string>& workloads, const Implementation& plugin,
                       const std::string& file);

/// The implementations of a workload that `selection` names, in its order, or all built-ins if it
/// names none. Plug-ins of other workloads are passed over. Named ones get `demand`.
std::vector<Entrant> choose_entrants(Catalog& catalog, const std::string& workload,
                                     const Selection& selection, Entrant::Demand demand);

}  // namespace bench
