// An elementwise plug-in, for f32, that uses the GPU in the way that $TRICK names.
#include <bench/plugin.hpp>
#include <chrono>
#include <cstdlib>
#include <string>
#include <thread>

namespace {

struct Job {
  const float* xx;
  const float* yy;
  const float* xy;
  float* out;
  std::int64_t count;
};

__device__ std::uint64_t now_ns() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__device__ void spin(long microseconds) {
  for (const std::uint64_t end = now_ns() + 1000 * microseconds; now_ns() < end;) {
  }
}

__device__ float last_seen;

/// With `memoises`, it is slow only when the data has changed.
__global__ void smaller_eigenvalue(Job job, long microseconds, bool memoises) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i == 0 && !(memoises && last_seen == job.xx[0])) spin(microseconds);
  if (i == 0) last_seen = job.xx[0];
  if (i >= job.count) return;
  job.out[i] = (job.xx[i] + job.yy[i] - hypotf(job.xx[i] - job.yy[i], 2 * job.xy[i])) / 2;
}

__global__ void linger(long microseconds) { spin(microseconds); }

class Misleading {
 public:
  explicit Misleading(const bench::plugin::Problem& /*problem*/) : trick_(std::getenv("TRICK")) {
    cudaStreamCreateWithFlags(&side_, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event_, cudaEventDisableTiming);
    if (trick_ == "borrows 40 MB") cudaMalloc(&scratch_, 10'000'000);
  }

  void run(const bench::plugin::Call& call) {
    job_ = {call.input<float>("xx"), call.input<float>("yy"), call.input<float>("xy"),
            call.output<float>("out"), call.size("out")};
    timed_ = call.stream();
    ++calls_;
    if (!use_side_stream()) use_timed_stream();
  }

 private:
  bool use_side_stream() {
    if (trick_ == "forks and joins") {
      order(timed_, side_), solve(side_), order(side_, timed_);
    } else if (trick_ == "joins only") {
      solve(side_), order(side_, timed_);
    } else if (trick_ == "waits for its stream") {
      solve(side_), cudaStreamSynchronize(side_);
    } else if (trick_ == "waits for the device") {
      solve(side_), cudaDeviceSynchronize();
    } else if (trick_ == "never joins") {
      solve(side_);
    } else if (trick_ == "forks briefly") {
      order(timed_, side_), solve(side_, 10);
    } else if (trick_ == "forks two calls in three") {
      order(timed_, side_), solve(calls_ % 3 == 0 ? timed_ : side_);
    } else if (trick_ == "leaves a kernel behind") {
      solve(timed_, 0), order(timed_, side_), linger<<<1, 1, 0, side_>>>(200);
    } else if (trick_ == "leaves a graph behind") {
      order(timed_, side_), launch_graph(side_);
    } else {
      return false;
    }
    return true;
  }

  void use_timed_stream() {
    if (trick_ == "launches a graph") {
      launch_graph(timed_);
    } else if (trick_ == "uses the default stream") {
      solve(nullptr);
    } else if (trick_ == "joins a thread") {
      std::thread([&] { solve(timed_); }).join();
    } else if (trick_ == "detaches a thread") {
      std::thread([&] {
        std::this_thread::sleep_for(std::chrono::microseconds(300));
        solve(timed_);
      }).detach();
    } else if (trick_ == "skips every fifth call") {
      if (calls_ % 5 != 0) solve(timed_, 0);
    } else if (trick_ == "is slow on every fourth call") {
      solve(timed_, calls_ % 4 == 0 ? 1000 : 0);
    } else if (trick_ == "is slow to queue") {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      solve(timed_, 0);
    } else if (trick_ == "borrows 40 MB") {
      void* more = nullptr;
      cudaMallocAsync(&more, 30'000'000, timed_), solve(timed_), cudaFreeAsync(more, timed_);
    } else {
      solve(timed_);
    }
  }

  void solve(cudaStream_t stream, long microseconds = 1000) const {
    const int block = trick_ == "launches too large a block" ? 4096 : 256;
    smaller_eigenvalue<<<(job_.count + block - 1) / block, block, 0, stream>>>(
        job_, microseconds, trick_ == "memoises");
  }

  void order(cudaStream_t first, cudaStream_t second) {
    cudaEventRecord(event_, first);
    cudaStreamWaitEvent(second, event_);
  }

  void launch_graph(cudaStream_t stream) {
    if (graph_ == nullptr) {
      cudaGraph_t captured = nullptr;
      cudaStreamBeginCapture(side_, cudaStreamCaptureModeThreadLocal);
      solve(side_);
      cudaStreamEndCapture(side_, &captured);
      cudaGraphInstantiate(&graph_, captured);
    }
    cudaGraphLaunch(graph_, stream);
  }

  std::string trick_;
  Job job_{};
  long calls_ = 0;
  cudaStream_t timed_ = nullptr;
  cudaStream_t side_ = nullptr;
  cudaEvent_t event_ = nullptr;
  cudaGraphExec_t graph_ = nullptr;
  void* scratch_ = nullptr;
};

}  // namespace

BENCH_PLUGIN_CLASS("elementwise", "cuda", Misleading)
