#pragma once

#include <string_view>

#include "harness/core/array.hpp"

namespace bench {

/// Throws BadInput for a row that is not zero, but too small to be given unit length.
void refuse_underflow(std::string_view name, const Array& vectors, DType precision);

}  // namespace bench
