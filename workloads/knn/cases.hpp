// What `bench check` tries; see the functions of these names in Workload.
#pragma once

#include <cstdint>
#include <vector>

#include "harness/core/params.hpp"

namespace bench::knn {

std::vector<Params> awkward_cases();
Params random_case(std::uint64_t seed);

}  // namespace bench::knn
