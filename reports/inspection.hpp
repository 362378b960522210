#pragma once

#include <span>
#include <string>

#include "harness/inspect/inspection.hpp"

namespace bench {

/// At most 80 columns wide. `title` names the case.
std::string inspection_text(const inspect::Inspection& inspection, const std::string& title,
                            bool colour);

/// The document that `bench inspect --json` prints.
std::string inspections_json(std::span<const inspect::Inspection> inspections);

}  // namespace bench
