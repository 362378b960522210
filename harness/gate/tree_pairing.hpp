#pragma once

#include <vector>

#include "harness/gate/tree_cases.hpp"

namespace bench {

struct TreePairs {
  /// For each of the candidate's entries. Null if the baseline has nothing to compare it with.
  std::vector<const TreeEntry*> partners;
  /// The baseline's entries that the candidate has dropped.
  std::vector<const TreeEntry*> left_over;
};

/// Pairs implementations of one workload and name, the most alike first. A case that is new or has
/// changed is compared too, since the baseline's kernel can be given the candidate's case.
TreePairs pair_entries(const std::vector<TreeEntry>& candidate,
                       const std::vector<TreeEntry>& baseline);

/// "flags changed from -O2 to -O3", and so on.
Names differences(const TreeEntry& baseline, const TreeEntry& candidate);

}  // namespace bench
