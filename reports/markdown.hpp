#pragma once

#include <string>

#include "reports/report.hpp"

namespace bench {

/// For a pull request or a job summary: what is wrong, the speed-ups, and the rest folded away.
std::string markdown_report(const Report& report);

}  // namespace bench
