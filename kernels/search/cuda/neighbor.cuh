// Rows in the order of an answer: by their measure, and then by their number.
#pragma once

#include <cstdint>
#include <type_traits>

namespace bench::search::gpu {

/// An unsigned number in the order of the values of T. 0 is below them all.
template <class T>
using Key = std::conditional_t<std::is_same_v<T, float>, std::uint32_t, std::uint64_t>;

template <class T>
inline constexpr Key<T> kSignBit = Key<T>{1} << (8 * sizeof(T) - 1);

template <class T>
__device__ Key<T> key_of(T value) {
  Key<T> bits;
  memcpy(&bits, &value, sizeof bits);
  return bits & kSignBit<T> ? ~bits : bits | kSignBit<T>;
}

template <class T>
__device__ T value_of(Key<T> key) {
  const Key<T> bits = key & kSignBit<T> ? key ^ kSignBit<T> : ~key;
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
struct alignas(2 * sizeof(T)) Neighbor {
  /// Of Search::measure_of.
  Key<T> key;
  std::uint32_t row;

  /// For an empty place: every real row comes before it.
  __device__ static Neighbor none() { return {~Key<T>{0}, 0}; }

  __device__ bool operator<(const Neighbor& other) const {
    if constexpr (std::is_same_v<T, float>) {
      return (std::uint64_t{key} << 32 | row) < (std::uint64_t{other.key} << 32 | other.row);
    } else {
      return key < other.key || (key == other.key && row < other.row);
    }
  }
};

}  // namespace bench::search::gpu
