// out = a * x + y, in f32 or f64.
#include <bench/plugin.hpp>

using bench::plugin::Call;

constexpr int kBlock = 256;

template <class T>
__global__ void compute(T a, const T* x, const T* y, T* out, std::int64_t n) {
  const std::int64_t i = std::int64_t{blockIdx.x} * kBlock + threadIdx.x;
  if (i < n) out[i] = a * x[i] + y[i];
}

template <class T>
void launch(const Call& call) {
  const std::int64_t n = call.size("out");
  if (n == 0) return;
  compute<<<(n + kBlock - 1) / kBlock, kBlock, 0, call.stream()>>>(
      static_cast<T>(call.real("a")), call.input<T>("x"), call.input<T>("y"), call.output<T>("out"),
      n);
}

void run(const Call& call) { call.holds<float>("x") ? launch<float>(call) : launch<double>(call); }

BENCH_PLUGIN("@NAME@", "cuda", run)
