#pragma once

#include <span>
#include <string>

#include "harness/core/result.hpp"

namespace bench {

/// The comparison of one case's results, at most 80 columns wide.
std::string case_table(std::span<const Result> results, bool colour);

/// Whether standard output is a terminal whose user has not set NO_COLOR.
bool stdout_takes_colour();

}  // namespace bench
