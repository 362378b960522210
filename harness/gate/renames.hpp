#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "harness/gate/other_tree.hpp"

namespace bench {

using WordSet = std::set<std::string>;

/// Runs of letters, digits, '_' and '-'.
WordSet words_in(const std::filesystem::path& file);

/// What the candidate's `file` was called in the baseline, which has none at its place: the most
/// similar of the files that only the baseline has, if they share half their words. Unlike git,
/// this also sees folders and untracked files.
std::optional<std::filesystem::path> former_name(const std::filesystem::path& file,
                                                 const OtherTree& tree);

}  // namespace bench
