#include "frameworks/cpu/dot_product_loops.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

namespace bench::cpu {
namespace {

constexpr int kChains = 12;
/// Ordinary numbers as bf16 and as int8. Zeros would draw less power than real data does.
constexpr int kOperandBits = 0x3C5B'BD27;

__attribute__((target("avx512f,avx512bf16"))) double avx512_bf16(std::int64_t rounds) {
  const auto pairs = reinterpret_cast<__m512bh>(_mm512_set1_epi32(kOperandBits));
  __m512 sums[kChains];
  for (int i = 0; i < kChains; ++i) sums[i] = _mm512_set1_ps(i);
  for (std::int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll kChains
    for (__m512& sum : sums) sum = _mm512_dpbf16_ps(sum, pairs, pairs);
  }
  for (const __m512 sum : sums) keep(sum);
  return 2.0 * 32 * kChains * rounds;
}

__attribute__((target("avx512f,avx512vnni"))) double avx512_int8(std::int64_t rounds) {
  const __m512i quads = _mm512_set1_epi32(kOperandBits);
  __m512i sums[kChains];
  for (int i = 0; i < kChains; ++i) sums[i] = _mm512_set1_epi32(i);
  for (std::int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll kChains
    for (__m512i& sum : sums) {
      // GCC 12 copies each sum twice around the intrinsic, and stores an array element that asm
      // writes. Either takes longer than the products.
      __m512i in_register = sum;
      asm("vpdpbusd %1, %1, %0" : "+v"(in_register) : "v"(quads));
      sum = in_register;
    }
  }
  for (const __m512i sum : sums) keep(sum);
  return 2.0 * 64 * kChains * rounds;
}

/// Eight tiles of 16 rows of 64 bytes, as LDTILECFG reads that.
struct alignas(64) TileShapes {
  std::uint8_t palette = 1;
  std::uint8_t reserved[15] = {};
  std::uint16_t row_bytes[16] = {64, 64, 64, 64, 64, 64, 64, 64};
  std::uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
};

template <int kElementBytes>
__attribute__((target("amx-tile,amx-bf16,amx-int8"))) double amx(std::int64_t rounds) {
  static constexpr TileShapes kShapes;
  alignas(64) std::array<int, 256> operand;
  operand.fill(kOperandBits);
  keep(operand);  // GCC does not know that a tile load reads it.
  _tile_loadconfig(&kShapes);
  _tile_loadd(4, operand.data(), 64);
  _tile_loadd(5, operand.data(), 64);
  const std::int64_t steps = rounds / 8;  // A product takes 16 cycles.
  for (std::int64_t step = 0; step < steps; ++step) {
    if constexpr (kElementBytes == 2) {
      _tile_dpbf16ps(0, 4, 5);
      _tile_dpbf16ps(1, 4, 5);
      _tile_dpbf16ps(2, 4, 5);
      _tile_dpbf16ps(3, 4, 5);
    } else {
      _tile_dpbssd(0, 4, 5);
      _tile_dpbssd(1, 4, 5);
      _tile_dpbssd(2, 4, 5);
      _tile_dpbssd(3, 4, 5);
    }
  }
  _tile_release();
  constexpr int kDepth = 64 / kElementBytes;
  return 4 * 2.0 * 16 * 16 * kDepth * steps;
}

/// Linux makes a process ask before it uses the tile registers.
bool may_use_amx() {
  constexpr unsigned kBf16AndInt8 = 1U << 22 | 1U << 25;
  constexpr int kRequestPermission = 0x1023;
  constexpr int kTileData = 18;
  unsigned unused = 0;
  unsigned features = 0;
  __get_cpuid_count(7, 0, &unused, &unused, &unused, &features);
  return (features & kBf16AndInt8) == kBf16AndInt8 &&
         syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
}

}  // namespace

std::vector<ArithmeticLoop> bf16_loops() {
  std::vector<ArithmeticLoop> loops;
  if (__builtin_cpu_supports("avx512bf16")) loops.push_back(avx512_bf16);
  if (may_use_amx()) loops.push_back(amx<2>);
  return loops;
}

std::vector<ArithmeticLoop> int8_loops() {
  std::vector<ArithmeticLoop> loops;
  if (__builtin_cpu_supports("avx512vnni")) loops.push_back(avx512_int8);
  if (may_use_amx()) loops.push_back(amx<1>);
  return loops;
}

}  // namespace bench::cpu
#else
std::vector<bench::cpu::ArithmeticLoop> bench::cpu::bf16_loops() { return {}; }
std::vector<bench::cpu::ArithmeticLoop> bench::cpu::int8_loops() { return {}; }
#endif
