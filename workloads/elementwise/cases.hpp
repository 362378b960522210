// What `bench check` tries; see the functions of these names in Workload.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "harness/core/params.hpp"

namespace bench::elementwise {

inline constexpr std::array kDistributions{"uniform", "normal",     "grid",  "huge",
                                           "tiny",    "cancelling", "masked"};

std::vector<Params> awkward_cases();
Params random_case(std::uint64_t seed);

}  // namespace bench::elementwise
