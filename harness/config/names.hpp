#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace bench {

/// In the order in which they were first met.
using Names = std::vector<std::string>;

inline bool has(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

inline void add_once(Names& names, const std::string& name) {
  if (!has(names, name)) names.push_back(name);
}

}  // namespace bench
