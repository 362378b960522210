// A float kernel that computes in double, because it says `2.` and not `2.f`. The answer is right,
// and a data-centre card barely slows down. `bench inspect` names the lines.

#include <bench/plugin.hpp>

__global__ void smaller_eigenvalue(const float* xx, const float* yy, const float* xy, float* out,
                                   std::int64_t size) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= size) return;
  const float a = xx[i];
  const float b = yy[i];
  const float c = xy[i];
  const float square = a * a - 2. * a * b + 4. * c * c + b * b;
  out[i] = 0.5F * (a + b - sqrtf(fmaxf(0, square)));
}

void run(const bench::plugin::Call& call) {
  const std::int64_t size = call.size("out");
  smaller_eigenvalue<<<size / 256 + 1, 256, 0, call.stream()>>>(
      call.input<float>("xx"), call.input<float>("yy"), call.input<float>("xy"),
      call.output<float>("out"), size);
}

BENCH_PLUGIN("elementwise", "cuda", run)
