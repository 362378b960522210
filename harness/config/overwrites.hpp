// Nothing that a command writes may replace a file that it reads, or another that it writes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/core/case.hpp"

namespace bench {

/// The configs and the arrays of the user's that these cases read.
std::vector<std::filesystem::path> files_read_by(const std::vector<Case>& cases);

/// Throws UsageError, naming `option`, if `target` is one of `files`.
void require_not_among(const std::vector<std::filesystem::path>& files,
                       const std::filesystem::path& target, const std::string& option);

/// The same for all that `--save-inputs` and `--save-outputs` would write.
void require_safe_saving(const std::vector<Case>& cases);

}  // namespace bench
