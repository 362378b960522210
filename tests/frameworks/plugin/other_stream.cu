// An elementwise plug-in, for f32, that launches on the stream that $STREAM names.
#include <bench/plugin.hpp>
#include <cstdlib>

__global__ void smaller_eigenvalue(const float* xx, const float* yy, const float* xy, float* out,
                                   std::int64_t count) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = (xx[i] + yy[i] - hypotf(xx[i] - yy[i], 2 * xy[i])) / 2;
}

__global__ void linger() {
  for (const long long end = clock64() + 100'000'000; clock64() < end;) {
  }
}

class OtherStream {
 public:
  explicit OtherStream(const bench::plugin::Problem& /*problem*/) : choice_(std::getenv("STREAM")) {
    cudaStreamCreateWithFlags(&other_, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event_, cudaEventDisableTiming);
  }

  void run(const bench::plugin::Call& call) {
    const std::int64_t count = call.size("out");
    const int block = choice_ == "bad launch" ? 4096 : 256;
    const bool is_joined = choice_ == "joined" || choice_ == "lingers";
    if (is_joined) order(call.stream(), other_);
    smaller_eigenvalue<<<(count + block - 1) / block, block, 0, other_>>>(
        call.input<float>("xx"), call.input<float>("yy"), call.input<float>("xy"),
        call.output<float>("out"), count);
    if (is_joined) order(other_, call.stream());
    if (choice_ == "lingers") linger<<<1, 1, 0, other_>>>();
  }

 private:
  void order(cudaStream_t first, cudaStream_t second) {
    cudaEventRecord(event_, first);
    cudaStreamWaitEvent(second, event_);
  }

  std::string choice_;
  cudaStream_t other_ = nullptr;
  cudaEvent_t event_ = nullptr;
};

BENCH_PLUGIN_CLASS("elementwise", "cuda", OtherStream)
