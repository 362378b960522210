#include "harness/data/numpy_random.hpp"

#include <bit>
#include <random>
#include <vector>

#include "harness/data/parallel.hpp"

namespace bench {
namespace {

/// std::mt19937 in 32-bit words. The standard's own has 64-bit ones on Linux, at half the speed.
using Twister =
    std::mersenne_twister_engine<std::uint32_t, 32, 624, 397, 31, 0x9908B0DF, 11, 0xFFFFFFFF, 7,
                                 0x9D2C5680, 15, 0xEFC60000, 18, 1812433253>;

double next_double(Twister& twister) {
  const std::uint32_t high = twister() >> 5;
  const std::uint32_t low = twister() >> 6;
  return (high * 0x1p26 + low) * 0x1p-53;
}

}  // namespace

Array numpy_rand(std::uint32_t seed, const ArraySpec& spec) {
  // Skipping is much quicker than drawing and storing, so one thread finds where each block starts.
  constexpr std::int64_t kBlock = std::int64_t{1} << 18;
  Array array(spec);
  std::vector<Twister> starts{Twister(seed)};
  for (std::int64_t begin = kBlock; begin < array.size(); begin += kBlock) {
    starts.push_back(starts.back());
    starts.back().discard(2 * kBlock);
  }
  with_float_type(spec.dtype, [&]<class T>() {
    T* const values = array.as<T>();
    for_each_block(array.size(), kBlock, [&](std::int64_t begin, std::int64_t end) {
      Twister twister = starts[begin / kBlock];
      for (std::int64_t i = begin; i < end; ++i) values[i] = static_cast<T>(next_double(twister));
    });
  });
  return array;
}

Array numpy_randint(std::uint32_t seed, std::int64_t bound, std::int64_t count) {
  Array array(DType::i64, {count});
  Twister twister(seed);
  const std::uint64_t limit = bound;
  const std::uint64_t mask = std::bit_ceil(limit) - 1;
  for (std::int64_t& value : array.values<std::int64_t>()) {
    std::uint64_t draw = 0;
    do {
      draw = twister();
      if (mask > Twister::max()) draw = draw << 32 | twister();
      draw &= mask;
    } while (draw >= limit);
    value = static_cast<std::int64_t>(draw);
  }
  return array;
}

}  // namespace bench
