#include <algorithm>
#include <set>

#include "harness/config/cases.hpp"
#include "harness/config/entrants.hpp"
#include "harness/core/registry.hpp"
#include "harness/gate/baseline.hpp"
#include "harness/gate/roster.hpp"

namespace bench {
namespace {

class ExecutableBaseline final : public Baseline {
 public:
  explicit ExecutableBaseline(const GateRequest& request)
      : options_(request.selection),
        file_(request.baselines.front()),
        // A bare name means the file here before it means a program on the PATH.
        roster_(read_roster(
            std::filesystem::exists(file_) ? std::filesystem::absolute(file_).string() : file_)) {}

  GatePlan plan(Catalog& catalog, Names workloads) override {
    lend_to_registry();
    GatePlan plan{.removed = lost_workloads(catalog, workloads)};
    const std::size_t dropped = std::erase_if(workloads, [&](const std::string& name) {
      return std::ranges::count(plan.removed, name, &Comparison::workload) > 0;
    });
    if (dropped == 0 || !workloads.empty()) plan.cases = select_cases(catalog, workloads, options_);
    for (const Case& which : plan.cases) {
      std::vector<Match>& matches = plan.matches.emplace_back();
      for (const Entrant& entrant : which.entrants) {
        matches.push_back(match_for(entrant, matches.size()));
      }
    }
    return plan;
  }

 private:
  /// So that selecting cases also finds the implementations that only the baseline has.
  void lend_to_registry() {
    for (const Implementation& theirs : roster_) {
      if (!has_workload(theirs.workload) || offers_impl(theirs.workload, theirs.name)) continue;
      registry().add(theirs);
      lent_.insert(&registry().implementation(theirs.workload, theirs.name));
    }
  }

  std::vector<Comparison> lost_workloads(const Catalog& catalog, const Names& workloads) const {
    const bool takes_all = workloads.empty() && catalog.suite().empty() &&
                           catalog.configured_workloads().empty() && options_.inputs.empty();
    const bool takes_built_ins = options_.impls.empty() && options_.plugins.empty();
    std::vector<Comparison> lost;
    for (const Implementation& theirs : roster_) {
      if (!has_workload(theirs.workload) && (takes_all || has(workloads, theirs.workload)) &&
          theirs.origin == Implementation::Origin::built_in &&
          (takes_built_ins || has(options_.impls, theirs.name) ||
           has(options_.impls, theirs.device))) {
        lost.push_back({.workload = theirs.workload,
                        .impl = theirs.name,
                        .device = theirs.device,
                        .baseline = file_,
                        .message = "candidate: it has no such workload"});
      }
    }
    return lost;
  }

  Match match_for(const Entrant& entrant, std::size_t position) const {
    const Implementation& ours = *entrant.implementation;
    Match match{.entrant = position,
                .pairing = {.candidate = lent_.contains(&ours) ? nullptr : &ours,
                            .tolerance = entrant.tolerance,
                            .excuse = Excuse::corrected},
                .baseline = file_};
    for (const Implementation& theirs : roster_) {
      if (theirs.workload == ours.workload && theirs.name == ours.name) {
        match.pairing.baseline = &theirs;
      }
    }
    if (match.pairing.baseline == nullptr && !is_shipped(ours)) {
      match.why_moot =
          "an executable holds no plug-ins and no workloads of yours; give a git ref, a folder or "
          "the older plug-in as --baseline";
    }
    return match;
  }

  const Selection& options_;
  std::string file_;
  std::vector<Implementation> roster_;
  std::set<const Implementation*> lent_;
};

}  // namespace

std::unique_ptr<Baseline> executable_baseline(const GateRequest& request) {
  return std::make_unique<ExecutableBaseline>(request);
}

}  // namespace bench
