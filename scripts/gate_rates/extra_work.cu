// As extra_work.cpp, on the GPU.
#include "extra_work.hpp"

namespace {

__global__ void compute_with_extra(Arrays arrays, std::int64_t count, std::int64_t total) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < total) compute(arrays, i < count ? i : i - count);
}

void run(const bench::plugin::Call& call) {
  const std::int64_t count = call.size("out");
  const std::int64_t total = count + count * extra_percent() / 100;
  compute_with_extra<<<(total + kBlock - 1) / kBlock, kBlock, 0, call.stream()>>>(arrays_of(call),
                                                                                  count, total);
}

}  // namespace

BENCH_PLUGIN("elementwise", "cuda", run)
