#pragma once

#include <algorithm>
#include <bench/plugin.hpp>
#include <cmath>
#include <cstdint>

#ifndef EXTRA_PERCENT
#define EXTRA_PERCENT 0
#endif
#ifndef DELAY_STEPS
#define DELAY_STEPS 0
#endif

constexpr int kBlock = 256;

/// Read at run time, so that every version compiles to the same code.
inline int extra_percent() {
  static volatile int percent = EXTRA_PERCENT;
  return percent;
}

struct Arrays {
  const float* xx;
  const float* yy;
  const float* xy;
  float* out;
  float zero;
};

inline Arrays arrays_of(const bench::plugin::Call& call) {
  static volatile float zero = 0;
  return {call.input<float>("xx"), call.input<float>("yy"), call.input<float>("xy"),
          call.output<float>("out"), zero};
}

#ifdef __CUDACC__
__device__
#endif
    inline void
    compute(const Arrays& arrays, std::int64_t i) {
  const float xx = arrays.xx[i];
  const float yy = arrays.yy[i];
  float xy = arrays.xy[i];
  // Changes nothing, which the compiler cannot know.
  for (int step = 0; step < DELAY_STEPS; ++step) xy = std::fma(xy, arrays.zero, xy);
  arrays.out[i] = 0.5F * (xx + yy - std::sqrt((xx - yy) * (xx - yy) + 4 * xy * xy));
}
