#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "harness/config/catalog.hpp"
#include "harness/core/case.hpp"

namespace bench {

/// Turns what the user asked of a workload into planned cases. Reads each input file once.
class CaseBuilder {
 public:
  explicit CaseBuilder(Catalog& catalog) : catalog_(catalog) {}

  /// Adds one case for each preset and each combination of swept values. `asked` overrides the
  /// configs.
  void add(const Workload& workload, const Selection& asked);

  std::vector<Case> take() { return std::move(cases_); }

 private:
  void add_preset(const Workload& workload, const std::string& preset, const Selection& asked);
  void read_inputs(Case& which);

  Catalog& catalog_;
  std::map<std::pair<std::string, std::string>, Arrays> files_;
  std::vector<Case> cases_;
};

}  // namespace bench
