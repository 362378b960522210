#include "market.hpp"

using bench::plugin::Call;

template <class T>
void price_all(const Call& call) {
  const Market<T> market(call);
  const std::int64_t count = call.size("spot");
#pragma omp parallel for
  for (std::int64_t i = 0; i < count; ++i) market.price(i);
}

void run(const Call& call) {
  call.holds<float>("spot") ? price_all<float>(call) : price_all<double>(call);
}

BENCH_PLUGIN("black-scholes", "cpu", run)
