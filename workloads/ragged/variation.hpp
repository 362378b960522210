#pragma once

#include <cstdint>

#include "harness/core/array.hpp"

namespace bench::ragged {

/// See Workload::vary. The rows start from another one, which keeps the sizes of all outputs, and
/// the values change. Offsets that come out as they were are left out.
Arrays varied(const Arrays& inputs, std::uint64_t round);

}  // namespace bench::ragged
