#include "harness/core/result.hpp"

#include <algorithm>
#include <array>

#include "harness/core/error.hpp"

namespace bench {
namespace {

constexpr std::array<std::string_view, 6> kStatusNames{"ok",      "wrong",       "crashed",
                                                       "timeout", "unsupported", "unavailable"};

}  // namespace

std::string to_string(Status status) {
  return std::string(kStatusNames.at(static_cast<std::size_t>(status)));
}

Status parse_status(std::string_view name) {
  const auto* const found = std::ranges::find(kStatusNames, name);
  if (found == kStatusNames.end()) {
    throw unknown_name("status", name, {kStatusNames.begin(), kStatusNames.end()});
  }
  return static_cast<Status>(found - kStatusNames.begin());
}

}  // namespace bench
