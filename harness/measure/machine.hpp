#pragma once

#include <string>
#include <vector>

#include "harness/core/case.hpp"
#include "harness/core/result.hpp"

namespace bench {

/// As Run::started_at.
std::string utc_now();

/// host, os, cpu, cpu_cores, memory.
Facts host_facts();

/// How this bench was compiled.
Facts build_facts();

/// A run that starts now, here, described with the devices that its cases use.
Run describe_run(const std::vector<Case>& cases, const std::vector<std::string>& command);

}  // namespace bench
