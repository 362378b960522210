#pragma once

#include <functional>
#include <string>

#include "harness/config/cases.hpp"
#include "harness/gate/baseline.hpp"

namespace bench {

/// Why a verdict is `skipped`, where that is more than a default which this machine cannot run.
enum class Gap { none, could_not_run, refused };

using VerdictListener = std::function<void(const Comparison&, Gap)>;

/// Gives a verdict to every match of the cases that are in `shard`.
/// `command` is the whole gate's.
void run_gate(const GatePlan& plan, const Baseline& baseline, const Shard& shard,
              const std::string& command, const VerdictListener& listener);

}  // namespace bench
