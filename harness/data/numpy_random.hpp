// NumPy's legacy generator, bit for bit, so that results compare with suites written in Python.
#pragma once

#include <cstdint>

#include "harness/core/array.hpp"

namespace bench {

/// `RandomState(seed).rand(*shape).astype(dtype)`, for a float type.
Array numpy_rand(std::uint32_t seed, const ArraySpec& spec);

/// `RandomState(seed).randint(bound, size=count)`, as int64.
Array numpy_randint(std::uint32_t seed, std::int64_t bound, std::int64_t count);

}  // namespace bench
