// A user's workload: a definition and its hooks, whichever kind of file they came from.
#pragma once

#include <memory>

#include "harness/define/hooks.hpp"

namespace bench {

/// Throws UsageError if a workload of that name is registered.
void require_new_name(const Definition& definition);

void add_own_workload(const Definition& definition, std::unique_ptr<Hooks> hooks);

}  // namespace bench
