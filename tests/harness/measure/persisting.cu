// An elementwise plug-in, for f32, that is bound by the latency of memory. With $PERSIST set it
// asks for xx to stay in the L2 cache.
#include <bench/plugin.hpp>
#include <cstdlib>

namespace {

constexpr int kLineFloats = 32;

/// One thread reads a value from each line of xx, and each address waits for the last value.
__global__ void chase(const float* xx, std::int64_t count, float* never_written) {
  std::int64_t i = 0;
  while (i < count) i += kLineFloats + (xx[i] > 1e30F);
  if (i > 2 * count) *never_written = 0;
}

__global__ void smaller_eigenvalue(const float* xx, const float* yy, const float* xy, float* out) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  out[i] = (xx[i] + yy[i] - hypotf(xx[i] - yy[i], 2 * xy[i])) / 2;
}

void run(const bench::plugin::Call& call) {
  static const bool persists = std::getenv("PERSIST") != nullptr &&
                               cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 20) == 0;
  const float* xx = call.input<float>("xx");
  float* out = call.output<float>("out");
  const std::int64_t count = call.size("out");
  cudaLaunchAttribute window{.id = cudaLaunchAttributeAccessPolicyWindow};
  window.val.accessPolicyWindow = {const_cast<float*>(xx), count * sizeof(float), 1,
                                   cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
  const cudaLaunchConfig_t config{1, 1, 0, call.stream(), &window, persists ? 1U : 0U};
  cudaLaunchKernelEx(&config, chase, xx, count, out);
  smaller_eigenvalue<<<call.extent("out", 0), call.extent("out", 1), 0, call.stream()>>>(
      xx, call.input<float>("yy"), call.input<float>("xy"), out);
}

}  // namespace

BENCH_PLUGIN("elementwise", "cuda", run)
