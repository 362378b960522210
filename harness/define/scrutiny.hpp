// Checks the check: tries the wrong answers that real bugs give against a workload's rule.
#pragma once

#include "harness/define/judge.hpp"

namespace bench {

/// Where bench derived the tolerance, it also looks for data on which those answers fail.
Scrutiny scrutinize_rule(const Judge& judge, double tolerance);

}  // namespace bench
