// A CPU's ceilings: the best of several tries at loops that do nothing else. They use the widest
// instructions that it has, whatever BENCH_SIMD says, because they describe the machine.
#include <algorithm>

#include "frameworks/cpu/caches.hpp"
#include "frameworks/cpu/dot_product_loops.hpp"
#include "harness/core/ceiling_probe.hpp"
#include "harness/core/host.hpp"
#include "harness/core/stopwatch.hpp"
#include "kernels/cpu/memory.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/streaming.hpp"
#include "kernels/math.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "frameworks/cpu/ceilings.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// An ArithmeticLoop. Twelve chains cover the latency of two units, and fit in 16 registers.
template <class T>
double multiply_add(std::int64_t rounds) {
  constexpr int kChains = 12;
  const hn::ScalableTag<T> tag;
  const auto factor = hn::Set(tag, T{0.999});
  const auto term = hn::Set(tag, T{0.3});
  hn::Vec<decltype(tag)> chains[kChains];
  for (int i = 0; i < kChains; ++i) chains[i] = hn::Iota(tag, T(i));
  for (std::int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll kChains
    for (auto& chain : chains) chain = hn::MulAdd(chain, factor, term);
  }
  auto sum = hn::Zero(tag);
  for (const auto& chain : chains) sum = hn::Add(sum, chain);
  keep(hn::GetLane(hn::SumOfLanes(tag, sum)));
  return 2.0 * kChains * hn::Lanes(tag) * rounds;
}

/// Of four arrays `stride` apart, reads the first kReads and writes the others.
template <int kReads>
void sweep(float* first, std::int64_t stride, std::int64_t begin, std::int64_t end) {
  const hn::ScalableTag<float> tag;
  auto bits = hn::Zero(tag);
  for (std::int64_t i = begin; i < end; i += hn::Lanes(tag)) {
    for (int array = 0; array < 4; ++array) {
      float* const place = first + array * stride + i;
      if (array < kReads) {
        prefetch_ahead(place);
        bits = hn::Or(bits, hn::Load(tag, place));
      } else {
        hn::Stream(bits, tag, place);
      }
    }
  }
  hwy::FlushStream();
  keep(hn::GetLane(hn::SumOfLanes(tag, bits)));
}

}  // namespace
}  // namespace bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::cpu {
namespace {

template <class Function>
Function* widest(Function* baseline, decltype(baseline) avx2, decltype(baseline) avx512) {
  const Simd simd = available_simd().back();
  if (avx512 != nullptr && simd >= Simd::avx512) return avx512;
  return avx2 != nullptr && simd >= Simd::avx2 ? avx2 : baseline;
}
#define BENCH_WIDEST(function) \
  widest(&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function))

/// The best of the tries that fit in the time, and of two at least. `work` says how much it did.
template <class Work>
double best_rate(double seconds, Work work) {
  double best = 0;
  const Stopwatch total;
  for (int tries = 0; tries < 2 || total.seconds() < seconds; ++tries) {
    const Stopwatch watch;
    const double amount = work();
    best = std::max(best, amount / watch.seconds());
  }
  return best;
}

/// Tries are about a millisecond long, so that some escape whatever else the machine is doing.
double arithmetic_rate(const std::vector<ArithmeticLoop>& loops, int threads) {
  constexpr int kPiecesPerThread = 16;
  constexpr std::int64_t kRounds = 1 << 14;
  double best = 0;
  for (const ArithmeticLoop loop : loops) {
    const auto work = [&] {
      double operations = 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads) reduction(+ : operations)
      for (int piece = 0; piece < kPiecesPerThread * threads; ++piece) operations += loop(kRounds);
      return operations;
    };
    best = std::max(best, best_rate(0.05, work));
  }
  return best;
}

/// Whether reading alone or a mix with writing is quicker depends on the machine and the threads.
double memory_rate(int threads) {
  const double bytes = std::min(std::max(256e6, 6 * cache_bytes()), available_memory_bytes() / 2);
  const std::int64_t count = round_up(static_cast<std::int64_t>(bytes / 4 / sizeof(float)), 1024);
  const Buffer<float> arrays(4 * count);
  const auto pass = [&](auto sweep) {
    for_each_chunk(count, threads, /*streams=*/true, [&](std::int64_t begin, std::int64_t end) {
      sweep(arrays.data(), count, begin, end);
    });
    return 4.0 * sizeof(float) * count;
  };
  pass(BENCH_WIDEST(sweep<0>));  // Until it is written, every page is the system's one of zeros.
  double best = 0;
  for (const auto sweep :
       {BENCH_WIDEST(sweep<4>), BENCH_WIDEST(sweep<3>), BENCH_WIDEST(sweep<2>)}) {
    best = std::max(best, best_rate(0.1, [&] { return pass(sweep); }));
  }
  return best;
}

Ceilings measure(Device& /*device*/, int threads) {
  return {.memory_bytes_per_s = memory_rate(threads),
          .cache_bytes = cache_bytes(),
          .f64_flops_per_s = arithmetic_rate({BENCH_WIDEST(multiply_add<double>)}, threads),
          .f32_flops_per_s = arithmetic_rate({BENCH_WIDEST(multiply_add<float>)}, threads),
          .half_flops_per_s = arithmetic_rate(bf16_loops(), threads),
          .int8_ops_per_s = arithmetic_rate(int8_loops(), threads)};
}

[[maybe_unused]] const CeilingProbe& kProbe = ceiling_probes().set("cpu", measure);

}  // namespace
}  // namespace bench::cpu
#endif
