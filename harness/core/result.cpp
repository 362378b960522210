#include "harness/core/result.hpp"

#include <algorithm>
#include <array>

#include "harness/core/error.hpp"

namespace bench {
namespace {

constexpr std::array<std::string_view, 6> kStatusNames{"ok",      "wrong",       "crashed",
                                                       "timeout", "unsupported", "unavailable"};
constexpr std::array<std::string_view, 3> kPlacingNames{"tried", "tied", "best"};
constexpr std::array<std::string_view, 8> kVerdictNames{
    "same", "faster", "added", "slower", "failed", "removed", "inconclusive", "skipped"};

template <class Enum, std::size_t kCount>
Enum parse(std::string_view kind, std::string_view name,
           const std::array<std::string_view, kCount>& names) {
  const auto* const found = std::ranges::find(names, name);
  if (found == names.end()) throw unknown_name(kind, name, {names.begin(), names.end()});
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string to_string(Status status) {
  return std::string(kStatusNames.at(static_cast<std::size_t>(status)));
}

Status parse_status(std::string_view name) { return parse<Status>("status", name, kStatusNames); }

std::string to_string(Placing placing) {
  return std::string(kPlacingNames.at(static_cast<std::size_t>(placing)));
}

Placing parse_placing(std::string_view name) {
  return parse<Placing>("placing", name, kPlacingNames);
}

std::string to_string(GateVerdict verdict) {
  return std::string(kVerdictNames.at(static_cast<std::size_t>(verdict)));
}

GateVerdict parse_gate_verdict(std::string_view name) {
  return parse<GateVerdict>("verdict", name, kVerdictNames);
}

}  // namespace bench
