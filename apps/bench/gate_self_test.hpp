#pragma once

#include <cstdint>
#include <vector>

#include "apps/bench/command.hpp"
#include "harness/core/case.hpp"

namespace bench {

/// Gates implementations against themselves, as they are and with the candidate's times raised by
/// 5% and 10%, and prints how the verdicts fell. The trials go round the cases. Stores nothing.
Exit run_self_test(const std::vector<Case>& cases, std::int64_t trials, bool json);

}  // namespace bench
