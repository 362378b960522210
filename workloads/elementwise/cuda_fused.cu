// One pass: each byte moves once, 16 at a time, and DRAM is all that is left to wait for.
#include "frameworks/cuda/call_stream.hpp"
#include "harness/core/registry.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/math.hpp"
#include "workloads/elementwise/workload.hpp"

namespace bench::elementwise {
namespace {

constexpr int kThreads = 256;

template <class T>
struct alignas(16) Pack {
  static constexpr int kSize = 16 / sizeof(T);
  T lanes[kSize];
};

template <class T>
__device__ Pack<T> load(const T* first) {
  return *reinterpret_cast<const Pack<T>*>(first);
}

template <class T>
__device__ T smaller_eigenvalue(T xx, T yy, T xy) {
  const T gap = xx - yy;
  const T twice_xy = xy + xy;
  return T{0.5} * (xx + yy - sqrt(fma(gap, gap, twice_xy * twice_xy)));
}

template <class T>
__global__ void __launch_bounds__(kThreads) eigenvalues(Data<T> data, std::int64_t count) {
  const std::int64_t first = (std::int64_t{blockIdx.x} * kThreads + threadIdx.x) * Pack<T>::kSize;
  if (first + Pack<T>::kSize > count) {
    for (std::int64_t i = first; i < count; ++i) {
      data.out[i] = smaller_eigenvalue(data.xx[i], data.yy[i], data.xy[i]);
    }
    return;
  }
  const Pack<T> xx = load(data.xx + first);
  const Pack<T> yy = load(data.yy + first);
  const Pack<T> xy = load(data.xy + first);
  Pack<T> out;
#pragma unroll
  for (int i = 0; i < Pack<T>::kSize; ++i) {
    out.lanes[i] = smaller_eigenvalue(xx.lanes[i], yy.lanes[i], xy.lanes[i]);
  }
  *reinterpret_cast<Pack<T>*>(data.out + first) = out;
}

template <class T>
class Fused : public Kernel {
 public:
  explicit Fused(const Problem& problem) : count_(count_of(problem)) {}

  void run(const Call& call) override {
    if (count_ == 0) return;
    const std::int64_t blocks = ceil_div(count_, kThreads * Pack<T>::kSize);
    eigenvalues<<<blocks, kThreads, 0, cuda::stream_of(call)>>>(data_of<T>(call), count_);
    cuda::check(cudaGetLastError(), "launching the pass");
  }

 private:
  std::int64_t count_;
};

const Registration kFused(Implementation{.workload = "elementwise",
                                         .name = "cuda-fused",
                                         .device = "cuda",
                                         .summary = "one pass of 16-byte accesses",
                                         .setup = setup_by_precision<Fused>});

}  // namespace
}  // namespace bench::elementwise
