#include "market.hpp"

using bench::plugin::Call;

constexpr int kBlock = 256;

template <class T>
__global__ void price_all(Market<T> market, std::int64_t count) {
  const std::int64_t i = std::int64_t{blockIdx.x} * kBlock + threadIdx.x;
  if (i < count) market.price(i);
}

template <class T>
void launch(const Call& call) {
  const std::int64_t count = call.size("spot");
  if (count == 0) return;
  price_all<<<(count + kBlock - 1) / kBlock, kBlock, 0, call.stream()>>>(Market<T>(call), count);
}

void run(const Call& call) {
  call.holds<float>("spot") ? launch<float>(call) : launch<double>(call);
}

BENCH_PLUGIN("black-scholes", "cuda", run)
