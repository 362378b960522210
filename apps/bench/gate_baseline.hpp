#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "apps/bench/case_options.hpp"
#include "harness/gate/comparison.hpp"

namespace bench {

/// What `--baseline` names: another bench, paired by name, or a plug-in, paired with everything.
class Baseline {
 public:
  /// Adjusts `options` and the registry, so that selecting cases also finds what only the baseline
  /// has. Throws UsageError.
  Baseline(const std::string& file, CaseOptions& options);

  Pairing pairing_for(const Entrant& entrant) const;

  /// The selected implementations of workloads that only the baseline has.
  const std::vector<Implementation>& orphans() const { return orphans_; }
  /// Whether nothing else is selected.
  bool only_orphans() const { return only_orphans_; }

 private:
  void take_plugin(const std::string& file, CaseOptions& options);
  void take_executable(const std::string& file, CaseOptions& options);

  std::optional<Implementation> plugin_;
  std::vector<Implementation> roster_;
  std::set<const Implementation*> lent_;
  std::vector<Implementation> orphans_;
  bool only_orphans_ = false;
};

}  // namespace bench
