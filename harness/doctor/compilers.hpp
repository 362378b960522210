#pragma once

#include "harness/core/named.hpp"
#include "harness/doctor/finding.hpp"

namespace bench::doctor {

/// The versions of the compilers that plug-ins would get. Empty where there is none.
struct PluginCompilers {
  std::optional<std::string> c;
  std::optional<std::string> cpp;
  std::optional<std::string> cuda;
};

/// What built this bench, from `build_facts`, and what would build a plug-in.
Findings examine_compilers(const Facts& build, const PluginCompilers& compilers);

}  // namespace bench::doctor
