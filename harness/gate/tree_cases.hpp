#pragma once

#include <vector>

#include "harness/core/registry.hpp"
#include "harness/gate/baseline.hpp"
#include "harness/gate/other_tree.hpp"

namespace bench {

/// One implementation on one case of a tree. It outlives the configs that it came from.
struct TreeEntry {
  Comparison about;
  Implementation implementation;
  /// Preset, precision, parameters and threads.
  Facts case_facts;
  /// Flags and knobs.
  Facts build_facts;
  /// The workload's definition, the tolerance and the threshold.
  Facts rule_facts;
};

TreeEntry entry_of(const Case& which, const Entrant& entrant, Catalog& catalog,
                   const OtherTree& tree);

/// What `request`, which names the baseline's files, selects there. Whatever in it that tree does
/// not know yet, such as a new kernel or parameter, is left out. Both trees' workloads have the
/// same names, so these are loaded into `spare`, a registry from before any config was read.
std::vector<TreeEntry> read_baseline_cases(GateRequest request, const OtherTree& tree,
                                           Registry& spare);

}  // namespace bench
