// The smaller eigenvalue of [[xx, xy], [xy, yy]]. All arrays have one shape, and are f32 or f64.
//   in   xx, yy, xy
//   out  out
#include <bench/plugin.hpp>

using bench::plugin::Call;

constexpr int kBlock = 256;

template <class T>
__global__ void smaller_eigenvalue(const T* xx, const T* yy, const T* xy, T* out,
                                   std::int64_t count) {
  const std::int64_t i = std::int64_t{blockIdx.x} * kBlock + threadIdx.x;
  if (i >= count) return;
  const T gap = xx[i] - yy[i];
  out[i] = (xx[i] + yy[i] - sqrt(gap * gap + 4 * xy[i] * xy[i])) / 2;
}

template <class T>
void launch(const Call& call) {
  const std::int64_t count = call.size("out");
  if (count == 0) return;
  smaller_eigenvalue<<<(count + kBlock - 1) / kBlock, kBlock, 0, call.stream()>>>(
      call.input<T>("xx"), call.input<T>("yy"), call.input<T>("xy"), call.output<T>("out"), count);
}

void run(const Call& call) { call.holds<float>("xx") ? launch<float>(call) : launch<double>(call); }

BENCH_PLUGIN("elementwise", "cuda", run)
