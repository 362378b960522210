#pragma once

#include <span>
#include <string>

#include "harness/gate/self_test.hpp"

namespace bench {

std::string self_test_text(std::span<const SelfTestTally> tallies);
std::string self_test_json(std::span<const SelfTestTally> tallies);

}  // namespace bench
