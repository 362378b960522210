#pragma once

#include "frameworks/plugin/include/bench/plugin.h"
#include "harness/core/implementation.hpp"

namespace bench {

DLDataType dlpack_type(DType dtype);

/// See Kernel::collect.
using CollectFunction = BenchStatus (*)(void* state, const BenchCall* call);

/// Puts the C interface behind the one that built-ins have. Throws UsageError for a plug-in of
/// another version, or one that lacks a part.
Implementation adapt(const BenchPlugin& plugin, CollectFunction collect = nullptr);

}  // namespace bench
