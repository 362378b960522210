/* Conversions for the floats that C lacks, given their bits of exponent and of fraction:
 * f16 (5, 10), bf16 (8, 7), f8e4m3 (4, 3) and f8e5m2 (5, 2). CUDA has its own. */
#ifndef BENCH_NARROW_H
#define BENCH_NARROW_H

#include <math.h>
#include <stdint.h>
#include <string.h>

/* The code above that of the largest number: infinity, or NaN in f8e4m3, which has no infinity. */
static inline uint32_t bench_overflow_code(int exponent_bits, int fraction_bits) {
  return exponent_bits == 4 ? 0x7F : ((1U << exponent_bits) - 1) << fraction_bits;
}

static inline float bench_widen(uint32_t code, int exponent_bits, int fraction_bits) {
  const uint32_t sign = 1U << (exponent_bits + fraction_bits), size = code & (sign - 1);
  const uint32_t bias = (1U << (exponent_bits - 1)) - 1;
  const uint32_t bits = (size << (23 - fraction_bits)) + ((127 - bias) << 23);
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  if (exponent_bits < 8) { /* bf16 is simply the top half of a float. */
    const uint32_t overflow = bench_overflow_code(exponent_bits, fraction_bits);
    if (size >> fraction_bits == 0) value = (float)size / (float)(1U << (bias - 1 + fraction_bits));
    if (size >= overflow) value = size == overflow && exponent_bits != 4 ? INFINITY : NAN;
  }
  return (code & sign) != 0 ? -value : value;
}

/* Rounds to nearest even. */
static inline uint32_t bench_narrow(float value, int exponent_bits, int fraction_bits) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  const uint32_t sign = 1U << (exponent_bits + fraction_bits), size = bits & 0x7FFFFFFF;
  const uint32_t bias = (1U << (exponent_bits - 1)) - 1, dropped = 23 - fraction_bits;
  const uint32_t overflow = bench_overflow_code(exponent_bits, fraction_bits);
  if (size > 0x7F800000) return sign - 1; /* NaN. */
  const uint32_t nudge = (1U << (dropped - 1)) - 1 + (size >> dropped & 1);
  uint32_t code = (size - ((127 - bias) << 23) + nudge) >> dropped;
  if (exponent_bits < 8 && size >> 23 <= 127 - bias) { /* Subnormal. */
    code = (uint32_t)rintf(fabsf(value) * (float)(1U << (bias - 1 + fraction_bits)));
  }
  return (bits >> 31 != 0 ? sign : 0) | (code < overflow ? code : overflow);
}

#endif
