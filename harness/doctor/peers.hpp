#pragma once

#include "harness/doctor/finding.hpp"

namespace bench::doctor {

/// The interpreter, and whether each registered peer has its packages. Peers that need a GPU are
/// left out without one.
Findings examine_peers(const std::string& python, bool has_gpu);

}  // namespace bench::doctor
