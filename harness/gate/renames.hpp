#pragma once

#include <filesystem>
#include <optional>

#include "harness/gate/other_tree.hpp"

namespace bench {

/// What the candidate's `file` was called in the baseline, which has none at its place: the most
/// similar of the files that only the baseline has, if they share half their words. Unlike git,
/// this also sees folders and untracked files.
std::optional<std::filesystem::path> former_name(const std::filesystem::path& file,
                                                 const OtherTree& tree);

}  // namespace bench
