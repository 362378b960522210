#pragma once

#include <string>

#include "reports/report.hpp"

namespace bench {

/// One page that needs no other file. The scripts in reports/html draw it from the data in it.
std::string html_report(const Report& report);

}  // namespace bench
