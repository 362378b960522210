#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "harness/core/result.hpp"

namespace bench {

struct Winner {
  /// Those that select its case and implementation; see words_to_repeat.
  std::vector<std::string> words;
  Result result;
  /// The constraints that limit the cases which it takes.
  std::vector<std::string> where;
};

/// A suite with a case for each winner, which any command takes. Paths start at `file`'s folder.
std::string suite_of(std::span<const Winner> winners, const std::filesystem::path& file);

}  // namespace bench
