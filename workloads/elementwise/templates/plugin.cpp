// The smaller eigenvalue of [[xx, xy], [xy, yy]]. All arrays have one shape, and are f32 or f64.
//   in   xx, yy, xy
//   out  out
#include <bench/plugin.hpp>
#include <cmath>

using bench::plugin::Call;

template <class T>
void compute(const Call& call) {
  const T* xx = call.input<T>("xx");
  const T* yy = call.input<T>("yy");
  const T* xy = call.input<T>("xy");
  T* out = call.output<T>("out");
  for (std::int64_t i = 0, count = call.size("out"); i < count; ++i) {
    const T gap = xx[i] - yy[i];
    out[i] = (xx[i] + yy[i] - std::sqrt(gap * gap + 4 * xy[i] * xy[i])) / 2;
  }
}

void run(const Call& call) {
  call.holds<float>("xx") ? compute<float>(call) : compute<double>(call);
}

BENCH_PLUGIN("elementwise", "cpu", run)
