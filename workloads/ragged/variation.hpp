#pragma once

#include "harness/core/array.hpp"
#include "workloads/ragged/slice.hpp"

namespace bench::ragged {

/// As Workload::vary: the rows in reverse order, which any slice takes as much of, and other
/// values.
Arrays varied(const Arrays& inputs, const Slice& slice);

}  // namespace bench::ragged
