#pragma once

#include <span>
#include <string>

#include "reports/report.hpp"

// Everything here is at most 80 columns wide.

namespace bench {

/// The comparison of one case's results.
std::string case_table(std::span<const Result> results, const Facts& machine,
                       std::span<const Ceilings> ceilings, bool colour);

/// The gate's verdicts.
/// Of a whole run, each followed by a blank line. Empty unless a workload ran at several presets.
std::string summary_tables(std::span<const Result> results, bool colour);

std::string gate_table(std::span<const Comparison> comparisons, bool colour);

std::string terminal_report(const Report& report);

/// Whether standard output is a terminal whose user has not set NO_COLOR.
bool stdout_takes_colour();

}  // namespace bench
