// out = a * x + y, in f32 or f64.
#include <bench/plugin.hpp>

using bench::plugin::Call;

template <class T>
void compute(const Call& call) {
  const T a = static_cast<T>(call.real("a"));
  const T* x = call.input<T>("x");
  const T* y = call.input<T>("y");
  T* out = call.output<T>("out");
  for (std::int64_t i = 0, n = call.size("out"); i < n; ++i) out[i] = a * x[i] + y[i];
}

void run(const Call& call) {
  call.holds<float>("x") ? compute<float>(call) : compute<double>(call);
}

BENCH_PLUGIN("@NAME@", "cpu", run)
