#include "kernels/search/cuda/intake.cuh"

#include <cuda_fp16.h>

#include <algorithm>
#include <utility>

#include "kernels/math.hpp"

namespace bench::search::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kLanesPerRow = 8;
constexpr unsigned long long kFlawless = ~0ULL;

int blocks_for(std::int64_t threads) {
  const std::int64_t filling = 8 * cuda::properties().multiProcessorCount;
  return static_cast<int>(std::min(ceil_div(threads, kThreads), filling));
}

__device__ float widened(__half value) { return __half2float(value); }
__device__ float widened(float value) { return value; }
__device__ double widened(double value) { return value; }

template <class From, class T>
__global__ void __launch_bounds__(kThreads) convert(const From* from, std::int64_t size, T* to) {
  for (std::int64_t i = blockIdx.x * kThreads + threadIdx.x; i < size; i += gridDim.x * kThreads) {
    to[i] = static_cast<T>(widened(from[i]));
  }
}

/// Lowers `flaw` to the first flawed row times 4, plus its Flaw. It reads the values as they were
/// given, since narrowing could hide that they are too small.
template <class From, class T>
__global__ void __launch_bounds__(kThreads)
    find_flaw(const From* values, std::int64_t rows, int dim, ValueRange<T> range,
              unsigned long long* flaw, bool* has_flaw) {
  using Wide = decltype(widened(From{}) + T{});
  constexpr int kRowsPerBlock = kThreads / kLanesPerRow;
  for (std::int64_t first = blockIdx.x * kRowsPerBlock; first < rows;
       first += gridDim.x * kRowsPerBlock) {
    const std::int64_t row = min(first + threadIdx.x / kLanesPerRow, rows - 1);
    Wide largest = 0;
#pragma unroll 8
    for (int c = threadIdx.x % kLanesPerRow; c < dim; c += kLanesPerRow) {
      const Wide size = fabs(widened(values[row * dim + c]));
      largest = isnan(size) ? kInfinity : fmax(largest, size);
    }
    for (int distance = kLanesPerRow / 2; distance > 0; distance /= 2) {
      largest = fmax(largest, __shfl_xor_sync(kAllLanes, largest, distance));
    }
    if (largest == 0 || (largest >= range.least && largest <= range.most)) continue;
    const Flaw kind = isinf(largest)         ? Flaw::not_finite
                      : largest > range.most ? Flaw::too_large
                                             : Flaw::too_small;
    if (atomicMin(flaw, 4 * row + static_cast<int>(kind)) == kFlawless) *has_flaw = true;
  }
}

template <class Visit>
void with_values(const Table& table, const Visit& visit) {
  if (table.scalar == Scalar::f16) return visit(static_cast<const __half*>(table.values));
  if (table.scalar == Scalar::f32) return visit(static_cast<const float*>(table.values));
  visit(static_cast<const double*>(table.values));
}

}  // namespace

template <class T>
Intake<T>::Intake(std::string_view name, const Options& options)
    : name_(name), metric_(options.metric) {
  if (!options.checks_values) return;
  void* memory = nullptr;
  cuda::check(cudaHostAlloc(&memory, sizeof(bool), cudaHostAllocMapped), "pinning memory");
  has_flaw_ = {static_cast<bool*>(memory), cudaFreeHost};
  *has_flaw_ = true;
  flaw_ = cuda::Buffer<unsigned long long>(1);
}

template <class T>
Points<T> Intake<T>::take(const Table& table, bool must_copy, cudaStream_t stream) {
  const int dim = static_cast<int>(table.dim);
  const bool will_do = table.scalar == (sizeof(T) == 8 ? Scalar::f64 : Scalar::f32) &&
                       reinterpret_cast<std::uintptr_t>(table.values) % sizeof(Chunk<T>) == 0;
  copy_.rewind();
  T* const copy = will_do && !must_copy ? nullptr : copy_.take<T>(table.rows * dim);
  with_values(table, [&](const auto* values) {
    if (has_flaw_) {
      if (std::exchange(*has_flaw_, false)) flaw_.fill_bytes(0xFF, stream);
      find_flaw<<<blocks_for(table.rows * kLanesPerRow), kThreads, 0, stream>>>(
          values, table.rows, dim, ValueRange<T>(dim, metric_), flaw_.data(), has_flaw_.get());
      checked_.record(stream);
    }
    if (copy == nullptr) return;
    convert<<<blocks_for(table.rows * dim), kThreads, 0, stream>>>(values, table.rows * dim, copy);
  });
  cuda::check(cudaGetLastError(), "reading a table");
  return {copy != nullptr ? copy : static_cast<const T*>(table.values), dim};
}

template <class T>
void Intake<T>::finish_check() {
  if (!has_flaw_) return;
  cuda::check(cudaEventSynchronize(checked_.get()), "checking values");
  if (!*has_flaw_) return;
  unsigned long long flaw = 0;
  cuda::check(cudaMemcpy(&flaw, flaw_.data(), sizeof flaw, cudaMemcpyDeviceToHost),
              "checking values");
  refuse_row(name_, static_cast<std::int64_t>(flaw / 4), static_cast<Flaw>(flaw % 4));
}

template class Intake<float>;
template class Intake<double>;

}  // namespace bench::search::gpu
