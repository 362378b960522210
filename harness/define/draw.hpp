#pragma once

#include "harness/data/random.hpp"
#include "harness/define/definition.hpp"

namespace bench {

/// Throws UsageError for ends that are out of order or that the type cannot hold.
Array draw(const Distribution& distribution, const Params& params, const ArraySpec& spec,
           Random random);

}  // namespace bench
