#pragma once

#include <cstdint>

#include "harness/core/array.hpp"
#include "harness/data/parallel.hpp"

namespace bench {

/// An array of T whose element at each row-major position is `value(position)`.
template <class T, class Value>
Array generate(const Shape& shape, const Value& value) {
  Array array(dtype_of<T>(), shape);
  T* const elements = array.as<T>();
  for_each_block(array.size(), kLightBlock, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) elements[i] = static_cast<T>(value(i));
  });
  return array;
}

}  // namespace bench
