// The formula as an array library runs it: a kernel and a temporary for each of its 14 operations.
#include <functional>
#include <vector>

#include "frameworks/cuda/call_stream.hpp"
#include "harness/core/registry.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/math.hpp"
#include "workloads/elementwise/workload.hpp"

namespace bench::elementwise {
namespace {

constexpr int kThreads = 256;
constexpr int kTemporaries = 13;

template <class T>
struct Scale {
  T factor;
  __device__ T operator()(T value) const { return factor * value; }
};

template <class T>
struct AtLeastZero {
  __device__ T operator()(T value) const { return value < 0 ? T{0} : value; }  // Keeps NaN.
};

template <class T>
struct SquareRoot {
  __device__ T operator()(T value) const { return sqrt(value); }
};

template <class Operation, class T, class... Operands>
__global__ void apply(Operation operation, std::int64_t count, T* result,
                      const Operands*... operands) {
  const std::int64_t i = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i < count) result[i] = operation(operands[i]...);
}

template <class T>
class Naive : public Kernel {
 public:
  explicit Naive(const Problem& problem) : count_(count_of(problem)) {
    for (int i = 0; i < kTemporaries; ++i) temporaries_.emplace_back(count_);
  }

  void run(const Call& call) override {
    if (count_ == 0) return;
    const Data<T> data = data_of<T>(call);
    const auto launch = [&](auto operation, T* result, const auto*... operands) {
      apply<<<ceil_div(count_, kThreads), kThreads, 0, cuda::stream_of(call)>>>(
          operation, count_, result, operands...);
      return result;
    };
    int used = 0;
    const auto make = [&](auto operation, const auto*... operands) {
      return launch(operation, temporaries_.at(used++).data(), operands...);
    };
    const std::plus<T> plus;
    const std::minus<T> minus;
    const std::multiplies<T> times;

    const T* sum = make(times, data.xx, data.xx);
    sum = make(minus, sum, make(times, make(Scale<T>{2}, data.xx), data.yy));
    sum = make(plus, sum, make(times, make(Scale<T>{4}, data.xy), data.xy));
    sum = make(plus, sum, make(times, data.yy, data.yy));
    const T* root = make(SquareRoot<T>{}, make(AtLeastZero<T>{}, sum));
    launch(Scale<T>{0.5}, data.out, make(minus, make(plus, data.xx, data.yy), root));
    cuda::check(cudaGetLastError(), "launching an operation");
  }

 private:
  std::int64_t count_;
  std::vector<cuda::Buffer<T>> temporaries_;
};

const Registration kNaive(Implementation{.workload = "elementwise",
                                         .name = "cuda-naive",
                                         .device = "cuda",
                                         .summary = "a kernel and a temporary per operation",
                                         .setup = setup_by_precision<Naive>});

}  // namespace
}  // namespace bench::elementwise
