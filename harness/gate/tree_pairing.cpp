#include "harness/gate/tree_pairing.hpp"

#include <algorithm>
#include <array>

#include "harness/analysis/provenance.hpp"

namespace bench {
namespace {

/// What two entries must share in one pass over them.
struct Likeness {
  bool same_case = false;
  bool same_build = false;
  /// The last pass finds a partner for new cases, among entries that already have one.
  bool may_be_taken = false;
};

constexpr std::array kPasses{Likeness{true, true}, Likeness{true, false}, Likeness{false, true},
                             Likeness{false, false}, Likeness{false, true, true}};

bool are_alike(const TreeEntry& a, const TreeEntry& b, const Likeness& likeness) {
  return a.about.workload == b.about.workload && a.about.impl == b.about.impl &&
         (!likeness.same_case || changes_between(a.case_facts, b.case_facts).empty()) &&
         (!likeness.same_build || changes_between(a.build_facts, b.build_facts).empty());
}

}  // namespace

TreePairs pair_entries(const std::vector<TreeEntry>& candidate,
                       const std::vector<TreeEntry>& baseline) {
  std::vector<const TreeEntry*> all(baseline.size());
  std::ranges::transform(baseline, all.begin(), [](const TreeEntry& entry) { return &entry; });
  TreePairs pairs{.partners = std::vector<const TreeEntry*>(candidate.size()), .left_over = all};
  for (const Likeness& likeness : kPasses) {
    std::vector<const TreeEntry*>& choices = likeness.may_be_taken ? all : pairs.left_over;
    for (std::size_t index = 0; index < candidate.size(); ++index) {
      if (pairs.partners[index] != nullptr) continue;
      const auto found = std::ranges::find_if(choices, [&](const TreeEntry* theirs) {
        return are_alike(*theirs, candidate[index], likeness);
      });
      if (found == choices.end()) continue;
      pairs.partners[index] = *found;
      if (!likeness.may_be_taken) choices.erase(found);
    }
  }
  return pairs;
}

Names differences(const TreeEntry& baseline, const TreeEntry& candidate) {
  Names remarks;
  for (const auto facts : {&TreeEntry::rule_facts, &TreeEntry::build_facts}) {
    for (const Change& change : changes_between(baseline.*facts, candidate.*facts)) {
      remarks.push_back(to_string(change));
    }
  }
  if (!changes_between(baseline.case_facts, candidate.case_facts).empty()) {
    remarks.emplace_back("the case is new or changed, and both sides ran it as it is now");
  }
  return remarks;
}

}  // namespace bench
