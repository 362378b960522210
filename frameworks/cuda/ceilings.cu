// A GPU's ceilings: the best of several short launches of kernels that do nothing else. They end
// before the card slows down to keep its power limit, so a long product gets less.
#include <algorithm>

#include "harness/core/ceiling_probe.hpp"
#include "kernels/cuda/runtime.hpp"

namespace bench::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kRounds = 2048;
constexpr int kChains = 8;

/// Different for every thread. Zeros would draw less power than real data does.
__device__ unsigned scrambled(unsigned salt) {
  return (blockIdx.x * kThreads + threadIdx.x + salt) * 0x9E3779B9U;
}

/// Two f16 numbers of either sign, between 1/8 and 1/4.
__device__ unsigned random_halves(unsigned salt) {
  return (scrambled(salt) & 0x83FF83FFU) | 0x30003000U;
}

__global__ void __launch_bounds__(kThreads) scramble(uint4* words) {
  words[blockIdx.x * kThreads + threadIdx.x] = {scrambled(1), scrambled(2), scrambled(3),
                                                scrambled(4)};
}

/// Of four arrays with a word for each thread, reads the first kReads and writes the others.
template <int kReads>
__global__ void __launch_bounds__(kThreads) sweep(uint4* words) {
  const std::size_t stride = gridDim.x * kThreads;
  uint4* const mine = words + blockIdx.x * kThreads + threadIdx.x;
  uint4 sum{};
  for (int array = 0; array < kReads; ++array) {
    const uint4 word = mine[array * stride];
    sum = {sum.x + word.x, sum.y + word.y, sum.z + word.z, sum.w + word.w};
  }
  for (int array = kReads; array < 4; ++array) mine[array * stride] = sum;
  if ((sum.x | sum.y | sum.z | sum.w) == 0) *mine = {};  // Next to never, but it needs the loads.
}

// Each of these advances one chain of dependent instructions, and says how many operations that is
// for one thread: none where the code was compiled for a GPU without the instruction.

template <class T>
struct MultiplyAdd {
  T sums[1];

  __device__ int step(unsigned bits) {
    for (int i = 0; i < 4; ++i) sums[0] = fma(sums[0], T{0.999}, static_cast<T>(bits));
    return 4 * 2;
  }
};

struct TensorF64 {
  double sums[4];

  __device__ int step([[maybe_unused]] unsigned bits) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%4}, {%4}, "
        "{%0,%1,%2,%3};"
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
        : "d"(static_cast<double>(bits)));
    return 2 * 16 * 8 * 4 / 32;
#elif __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%2}, {%0,%1};"
        : "+d"(sums[0]), "+d"(sums[1])
        : "d"(static_cast<double>(bits)));
    return 2 * 8 * 8 * 4 / 32;
#else
    return 0;
#endif
  }
};

struct TensorF16 {
  float sums[4];

  __device__ int step([[maybe_unused]] unsigned bits) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, "
        "{%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(bits));
    return 2 * 16 * 8 * 16 / 32;
#elif __CUDA_ARCH__ >= 750
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, "
        "{%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(bits));
    return 2 * 16 * 8 * 8 / 32;
#else
    return 0;
#endif
  }
};

/// What an arithmetic kernel reports.
struct Tally {
  int operations_per_thread;
  /// Written only so that the sums must be computed.
  float sum;
};

template <class Chain>
__global__ void __launch_bounds__(kThreads) run_chains(Tally* tally) {
  const unsigned bits = random_halves(0);
  Chain chains[kChains];
  for (int i = 0; i < kChains; ++i) chains[i] = {{static_cast<float>(i)}};
  int operations = 0;
#pragma unroll 8
  for (int round = 0; round < kRounds; ++round) {
    for (Chain& chain : chains) operations += chain.step(bits);
  }
  float sum = 0;
  for (const Chain& chain : chains) {
    for (const auto part : chain.sums) sum += part;
  }
  if (scrambled(0) == 0 || sum == 1) *tally = {operations, sum};
}

#define BENCH_EIGHT_SUMS(i)                                                     \
  "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3]), \
      "+f"(sums[(i) + 4]), "+f"(sums[(i) + 5]), "+f"(sums[(i) + 6]), "+f"(sums[(i) + 7])

/// Hopper reaches its full rate only with products that four warps issue together.
__global__ void __launch_bounds__(kThreads) run_warpgroup_products(Tally* tally) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  __shared__ __align__(128) unsigned matrix[16 * 64 / 2];
  for (int i = threadIdx.x; i < 16 * 64 / 2; i += kThreads) matrix[i] = random_halves(i);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  // Its address and, in 16 bytes, the distances between its 8 x 8 blocks along k and along n.
  const std::uint64_t descriptor = __cvta_generic_to_shared(matrix) >> 4 | 8 << 16 | 16ULL << 32;
  const unsigned rows[] = {random_halves(1), random_halves(2), random_halves(3), random_halves(4)};
  float sums[32] = {};
  for (int round = 0; round < kRounds; round += kChains) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int i = 0; i < kChains; ++i) {
      asm volatile(
          "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
          "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
          "%24,%25,%26,%27,%28,%29,%30,%31}, {%32,%33,%34,%35}, %36, 1, 1, 1, 0;"
          : BENCH_EIGHT_SUMS(0), BENCH_EIGHT_SUMS(8), BENCH_EIGHT_SUMS(16), BENCH_EIGHT_SUMS(24)
          : "r"(rows[0]), "r"(rows[1]), "r"(rows[2]), "r"(rows[3]), "l"(descriptor));
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(sums[0])::"memory");
  if (scrambled(0) == 0 || sums[0] == 1) *tally = {kRounds * 2 * 64 * 64 * 16 / 128, sums[0]};
#else
  *tally = {};
#endif
}

double least_seconds(Device& device, const Device::Action& launch) {
  constexpr int kTries = 8;
  const auto time = [&](ClockMode mode) {
    return device.time([&] { device.evict({}); }, launch, mode).seconds;
  };
  // A first launch loads the kernel, which a hold would block.
  double least = time(ClockMode::plain);
  for (int i = 0; i < kTries; ++i) least = std::min(least, time(ClockMode::held));
  return least;
}

double arithmetic_rate(Device& device, void (*kernel)(Tally*)) {
  int blocks_per_sm = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, kernel, kThreads, 0),
        "sizing a launch");
  const int blocks = 2 * blocks_per_sm * properties().multiProcessorCount;
  const auto stream = static_cast<cudaStream_t>(device.stream());
  const Buffer<Tally> reported(1);
  const double seconds =
      least_seconds(device, [&] { kernel<<<blocks, kThreads, 0, stream>>>(reported.data()); });
  Tally tally{};
  device.download(&tally, reported.data(), sizeof tally);
  return 1.0 * blocks * kThreads * tally.operations_per_thread / seconds;
}

double memory_rate(Device& device) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for free memory");
  const int blocks = std::min(free / 2, std::size_t{4} << 30) / (4 * kThreads * sizeof(uint4));
  const auto stream = static_cast<cudaStream_t>(device.stream());
  const Buffer<uint4> words(std::int64_t{4} * blocks * kThreads);
  scramble<<<4 * blocks, kThreads, 0, stream>>>(words.data());
  double best = 0;
  for (const auto kernel : {sweep<4>, sweep<3>, sweep<2>}) {
    const double seconds =
        least_seconds(device, [&] { kernel<<<blocks, kThreads, 0, stream>>>(words.data()); });
    best = std::max(best, words.size() * sizeof(uint4) / seconds);
  }
  return best;
}

Ceilings measure(Device& device, int /*threads*/) {
  const auto rate = [&](void (*kernel)(Tally*)) { return arithmetic_rate(device, kernel); };
  return {.memory_bytes_per_s = memory_rate(device),
          .cache_bytes = static_cast<double>(properties().l2CacheSize),
          .f64_flops_per_s =
              std::max(rate(run_chains<MultiplyAdd<double>>), rate(run_chains<TensorF64>)),
          .f32_flops_per_s = rate(run_chains<MultiplyAdd<float>>),
          .half_flops_per_s = std::max(rate(run_chains<TensorF16>), rate(run_warpgroup_products))};
}

[[maybe_unused]] const CeilingProbe& kProbe = ceiling_probes().set("cuda", measure);

}  // namespace
}  // namespace bench::cuda
