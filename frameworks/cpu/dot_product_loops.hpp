#pragma once

#include <cstdint>
#include <vector>

namespace bench::cpu {

/// Keeps one kind of arithmetic unit busy, a few cycles a round, and says how many operations it
/// did.
using ArithmeticLoop = double (*)(std::int64_t rounds);

/// One for each way in which this CPU can take dot products of that type; perhaps none.
std::vector<ArithmeticLoop> bf16_loops();
std::vector<ArithmeticLoop> int8_loops();

/// Makes the compiler compute a value that nothing uses.
template <class T>
void keep(const T& value) {
  asm volatile("" : : "m"(value));
}

}  // namespace bench::cpu
