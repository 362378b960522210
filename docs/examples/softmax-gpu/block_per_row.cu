// A block for each row. One pass finds the row's maximum and its sum together, by rescaling the sum
// whenever the maximum rises; a second pass, which finds the row in the cache, writes the result.
// Values move 16 bytes at a time where the rows' length keeps them aligned.
#include <cuda_bf16.h>

#include <bench/plugin.hpp>
#include <cfloat>
#include <cub/block/block_reduce.cuh>

namespace {

constexpr int kThreads = 256;

template <int kWidth>
struct alignas(2 * kWidth) Pack {
  __nv_bfloat16 values[kWidth];
};

/// The sum of exp(x - max) over some values.
struct Partial {
  float max;
  float sum;
};

struct Merge {
  __device__ Partial operator()(Partial a, Partial b) const {
    const float max = fmaxf(a.max, b.max);
    return {max, a.sum * __expf(a.max - max) + b.sum * __expf(b.max - max)};
  }
};

template <int kWidth>
__global__ void __launch_bounds__(kThreads)
    softmax_rows(const __nv_bfloat16* x, __nv_bfloat16* y, std::int64_t cols) {
  const auto* const in = reinterpret_cast<const Pack<kWidth>*>(x + blockIdx.x * cols);
  auto* const out = reinterpret_cast<Pack<kWidth>*>(y + blockIdx.x * cols);
  const std::int64_t packs = cols / kWidth;

  Partial mine{-FLT_MAX, 0};
  for (std::int64_t i = threadIdx.x; i < packs; i += kThreads) {
    const Pack<kWidth> pack = in[i];
    Partial part{-FLT_MAX, 0};
    for (const __nv_bfloat16 value : pack.values)
      part.max = fmaxf(part.max, __bfloat162float(value));
    for (const __nv_bfloat16 value : pack.values)
      part.sum += __expf(__bfloat162float(value) - part.max);
    mine = Merge()(mine, part);
  }

  using Reduce = cub::BlockReduce<Partial, kThreads>;
  __shared__ typename Reduce::TempStorage scratch;
  __shared__ Partial row;
  const Partial total = Reduce(scratch).Reduce(mine, Merge());
  if (threadIdx.x == 0) row = total;
  __syncthreads();

  const float max = row.max, scale = 1 / row.sum;
  for (std::int64_t i = threadIdx.x; i < packs; i += kThreads) {
    Pack<kWidth> pack = in[i];
    for (__nv_bfloat16& value : pack.values) {
      value = __float2bfloat16(__expf(__bfloat162float(value) - max) * scale);
    }
    out[i] = pack;
  }
}

void run(const bench::plugin::Call& call) {
  const auto* const x = call.input<__nv_bfloat16>("x");
  auto* const y = call.output<__nv_bfloat16>("y");
  const std::int64_t rows = call.extent("x", 0), cols = call.extent("x", 1);
  const auto kernel = cols % 8 == 0 ? softmax_rows<8> : softmax_rows<1>;
  kernel<<<rows, kThreads, 0, call.stream()>>>(x, y, cols);
}

}  // namespace

BENCH_PLUGIN("softmax", "cuda", run)
