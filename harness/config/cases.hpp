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

/// Every N-th case from the I-th, for `shard` "I/N".
std::vector<Case> shard_of(std::vector<Case> cases, std::string_view shard);

}  // namespace bench
