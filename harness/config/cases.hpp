#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/config/catalog.hpp"
#include "harness/core/case.hpp"

namespace bench {

inline constexpr std::size_t kMaxCases = 10'000;

/// The cases that the catalog's suites, or else its workloads, give under the command line's
/// `workloads` and `options`. Reads the user's files and plans every case, so that all that can
/// be refused without data is refused here, with UsageError.
std::vector<Case> select_cases(Catalog& catalog, const std::vector<std::string>& workloads,
                               const Selection& options);

/// Every N-th case from the I-th. They are dealt like cards, since neighbours in a sweep cost about
/// the same.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;

  /// From "I/N". Throws UsageError.
  static Shard parse(std::string_view text);
  bool holds(std::size_t position) const { return position % count == index - 1; }
};

std::vector<Case> shard_of(std::vector<Case> cases, std::string_view shard);

}  // namespace bench
