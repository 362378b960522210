#pragma once

#include <concepts>

namespace bench {

/// For a non-negative count and a positive step.
template <std::integral Count, std::integral Step>
constexpr auto ceil_div(Count count, Step step) {
  return (count + step - 1) / step;
}

template <std::integral Count, std::integral Step>
constexpr auto round_up(Count count, Step step) {
  return ceil_div(count, step) * step;
}

}  // namespace bench
