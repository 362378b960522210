// What the reports make of `bench tune`'s variants.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "harness/core/result.hpp"
#include "reports/table.hpp"

namespace bench {

/// The variants of one implementation on one case.
struct Search {
  std::int64_t run_id = 0;
  /// The winner, its ties, the other right ones by time, and then the failures.
  std::vector<Result> variants;
};

/// Of results that are all of one search.
Search search_of(std::span<const Result> variants, std::int64_t run_id);

/// Leaves in the run only the first variant of each of its searches, so that everything which
/// ranks implementations or follows them over time sees one result for each.
std::vector<Search> take_searches(Run& run);

/// The leading variants, and the first failures.
Table search_table(const Search& search);

/// Whether it would have won, had it been right on other cases too.
bool failed_check(const Result& variant);

/// Of a compiler's many lines, the first error. Any other message as it is.
std::string reason_text(const Result& variant);

}  // namespace bench
