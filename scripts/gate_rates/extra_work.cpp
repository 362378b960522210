// An elementwise kernel that really does EXTRA_PERCENT more work: it goes over that share of its
// elements again. With DELAY_STEPS, arithmetic bounds it; without, memory does.
#include "extra_work.hpp"

namespace {

void run(const bench::plugin::Call& call) {
  const Arrays arrays = arrays_of(call);
  const std::int64_t count = call.size("out");
  // In blocks, so that more work changes a count and not the code around the inner loop.
  const std::int64_t blocks = (count + kBlock - 1) / kBlock;
  for (const std::int64_t wanted : {blocks, blocks * extra_percent() / 100}) {
#pragma omp parallel for num_threads(call.threads()) if (call.threads() > 1)
    for (std::int64_t block = 0; block < wanted; ++block) {
      const std::int64_t end = std::min(count, (block + 1) * kBlock);
#pragma omp simd
      for (std::int64_t i = block * kBlock; i < end; ++i) compute(arrays, i);
    }
  }
}

}  // namespace

BENCH_PLUGIN("elementwise", "cpu", run)
