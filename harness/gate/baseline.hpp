#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/config/catalog.hpp"
#include "harness/config/names.hpp"
#include "harness/gate/comparison.hpp"

namespace bench {

/// What `--baseline` names: another bench, paired by name, or a plug-in, paired with everything.
/// The kernels of a plug-in that has several are paired by their names.
class Baseline {
 public:
  /// Adjusts `workloads` and the registry, so that selecting cases also finds what only the
  /// baseline has. Throws UsageError.
  Baseline(const std::string& file, Catalog& catalog, Names& workloads, const Selection& options);

  Pairing pairing_for(const Entrant& entrant) const;

  /// The selected implementations of workloads that only the baseline has.
  const std::vector<Implementation>& orphans() const { return orphans_; }
  /// Whether nothing else is selected.
  bool only_orphans() const { return only_orphans_; }

 private:
  void take_plugin(const std::string& source, Catalog& catalog, Names& workloads);
  void take_executable(const std::string& file, const Catalog& catalog, Names& workloads,
                       const Selection& options);

  std::vector<Implementation> kernels_;
  std::vector<Implementation> roster_;
  std::set<const Implementation*> lent_;
  std::vector<Implementation> orphans_;
  bool only_orphans_ = false;
};

}  // namespace bench
