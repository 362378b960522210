#include "harness/core/error.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <numeric>
#include <system_error>
#include <utility>

#include "harness/core/text.hpp"

namespace bench {
namespace {

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (same_letter(letter, to[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

UsageError unknown_name(std::string_view kind, std::string_view name,
                        const std::vector<std::string>& known) {
  std::string message = "unknown " + std::string(kind) + " '" + std::string(name) + "'";
  if (known.empty()) return UsageError(message + "; there are none");
  const auto distance = [&](const std::string& other) { return edit_distance(name, other); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  const bool is_close = distance(nearest) <= (std::max(name.size(), nearest.size()) * 2) / 3;
  message += is_close ? "; did you mean '" + nearest + "'?" : ".";
  return UsageError(message + " Known: " + join(known, ", "));
}

void throw_errno(const std::string& doing) {
  throw std::system_error(errno, std::generic_category(), doing);
}

}  // namespace bench
