// Generated lists of lists.
#pragma once

#include <string>
#include <vector>

#include "harness/core/array.hpp"
#include "harness/core/params.hpp"

namespace bench::ragged {

std::vector<std::string> pattern_names();

/// The sizes of `inner` and `values`, or a little more.
struct Extent {
  double lists = 0;
  double values = 0;
};

Extent estimate_extent(const Params& params);

/// `outer`, `inner` and `values`. Throws UsageError if the offsets outgrow `index_type`.
Arrays generate_lists(const Params& params);

}  // namespace bench::ragged
