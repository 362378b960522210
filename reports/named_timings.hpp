#pragma once

#include <string>
#include <vector>

#include "reports/report.hpp"

namespace bench {

struct NamedTiming {
  std::string name;
  const Result* result = nullptr;
};

/// The right results, for tools that know a benchmark by its name alone. Those pool whatever shares
/// a name, so no two do: with several runs each starts with its run, and a repeat ends in "#2".
std::vector<NamedTiming> named_timings(const Report& report);

}  // namespace bench
