// The wrong answers that real bugs give: zeros, a constant, an input, NaN, a lost tail and the next
// lower precision.
#pragma once

#include "harness/define/judge.hpp"

namespace bench {

inline constexpr const char* kLostTail = "a lost tail";

/// For each decoy, by its description, the least tolerance at which the judge passes it. Those that
/// happen to be right are left out. With `only`, so are all that it does not name.
Named<double> try_decoys(const Judge& judge, const Named<double>* only = nullptr);

}  // namespace bench
