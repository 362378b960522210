#pragma once

#include <string>
#include <vector>

#include "harness/core/ceilings.hpp"

namespace bench::doctor {

/// The ceilings that this machine should have, without their rates: the CPU's for 1, 2, 4 and so on
/// up to `threads`, and those of the GPU with these facts, if there is one.
std::vector<Ceilings> ceilings_wanted(int threads, const Facts* gpu);

/// The latest of `stored` that is about the same as `wanted`, or null.
const Ceilings* find_stored(const Ceilings& wanted, const std::vector<Ceilings>& stored);

/// `wanted` with its rates. Takes about a second.
Ceilings measure_ceilings(const Ceilings& wanted, int device_number);

}  // namespace bench::doctor
