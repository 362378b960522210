#pragma once

#include <span>
#include <string>

#include "harness/diagnose/check.hpp"

namespace bench {

/// One line, and under it any failure with the command that repeats it.
std::string check_text(const CheckResult& result, bool colour);

std::string check_json(std::span<const CheckResult> results);

}  // namespace bench
