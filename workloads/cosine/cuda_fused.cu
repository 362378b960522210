#include "frameworks/cuda/call_stream.hpp"
#include "harness/core/registry.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/math.hpp"
#include "workloads/cosine/by_index.hpp"

namespace bench::cosine {
namespace {

constexpr int kThreads = 256;

template <class T>
__global__ void look_up_ids(Data<T> data, std::int64_t count) {
  const std::int64_t row = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (row >= count) return;
  data.match_id[row] = data.match[row] == kNoMatch ? kNoMatch : data.ids[data.match[row]];
}

template <class T>
struct Fused final : ByIndex<T> {
  explicit Fused(const Problem& problem) : ByIndex<T>(problem, cuda::current_device()) {}

  void run(const Call& call) override {
    const std::int64_t count = this->count();
    if (count == 0) return;
    const Data<T> data = data_of<T>(call);
    this->find_matches(data, call.stream);
    look_up_ids<<<ceil_div(count, kThreads), kThreads, 0, cuda::stream_of(call)>>>(data, count);
    cuda::check(cudaGetLastError(), "looking up ids");
  }
};

const Registration kFused(Implementation{
    .workload = "cosine",
    .name = "cuda-fused",
    .device = "cuda",
    .summary = "a filter on tensor cores, then exact similarities to the few rows left",
    .setup = setup_by_precision<Fused>,
    .more_sources = search_sources({"brute_force/triangle"}),
});

}  // namespace
}  // namespace bench::cosine
