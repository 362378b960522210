// Arrays of one type as arrays of another.
#pragma once

#include <cstdint>
#include <optional>

#include "harness/core/array.hpp"

namespace bench {

/// The position of the first element that `dtype` cannot hold; see can_hold. Only a complex type
/// holds a number with an imaginary part.
std::optional<std::int64_t> first_unfit(const ArrayView& array, DType dtype);

/// The same memory if the type is already `dtype`, else a copy, rounded as from_doubles does.
/// Values for an integer type must fit.
Array converted(const Array& array, DType dtype);

}  // namespace bench
