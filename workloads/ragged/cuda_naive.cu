// A chain of kernels, each leaving its array in global memory: carry, starts and stops, a scan of
// the lengths, and a gather.
#include <algorithm>
#include <cub/device/device_scan.cuh>

#include "frameworks/cuda/call_stream.hpp"
#include "harness/core/registry.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/math.hpp"
#include "workloads/ragged/workload.hpp"

namespace bench::ragged {
namespace {

constexpr int kThreads = 256;
/// The CUB of early CUDA 12 counts in int.
constexpr std::int64_t kLongestScan = 1 << 30;

__device__ std::int64_t thread_number() {
  return std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
}

/// The group that holds `position`: the last whose offset is not past it.
template <class Index>
__device__ std::int64_t group_of(std::int64_t position, const Index* offsets, std::int64_t groups) {
  std::int64_t low = 0;
  std::int64_t high = groups;
  while (high - low > 1) {
    const std::int64_t middle = (low + high) / 2;
    (offsets[middle] <= position ? low : high) = middle;
  }
  return low;
}

template <class Index>
__global__ void carry_one_list(std::int64_t rows, const Index* outer, Index index, Index* carry) {
  const std::int64_t row = thread_number();
  if (row < rows) carry[row] = outer[row] + position_of<Index>(index, outer[row + 1] - outer[row]);
}

template <class Index>
__global__ void carry_every_list(std::int64_t selected, const Index* outer, Index* carry) {
  const std::int64_t i = thread_number();
  if (i < selected) carry[i] = outer[0] + i;
}

template <class Index>
__global__ void count_range(std::int64_t rows, const Index* outer, Range range, Index* counts) {
  const std::int64_t row = thread_number();
  if (row < rows) counts[row] = range.count(outer[row + 1] - outer[row]);
}

template <class Index>
__global__ void carry_range(std::int64_t selected, const Index* outer, Range range,
                            const Index* row_offsets, std::int64_t rows, Index* carry) {
  const std::int64_t i = thread_number();
  if (i >= selected) return;
  const std::int64_t row = group_of(i, row_offsets, rows);
  const std::int64_t first = outer[row] + range.first(outer[row + 1] - outer[row]);
  carry[i] = first + (i - row_offsets[row]) * range.step;
}

template <class Index>
__global__ void find_bounds(std::int64_t selected, const Index* inner, const Index* carry,
                            Index* starts, Index* stops) {
  const std::int64_t i = thread_number();
  if (i >= selected) return;
  starts[i] = inner[carry[i]];
  stops[i] = inner[carry[i] + std::int64_t{1}];
}

template <class Index>
__global__ void count_values(std::int64_t selected, const Index* starts, const Index* stops,
                             Index* counts) {
  const std::int64_t i = thread_number();
  if (i < selected) counts[i] = stops[i] - starts[i];
}

template <class Index>
__global__ void rebase(std::int64_t count, const Index* outer, Index* offsets) {
  const std::int64_t i = thread_number();
  if (i < count) offsets[i] = outer[i] - outer[0];
}

template <class Index, class Word>
__global__ void gather_lists(std::int64_t items, Data<Index, Word> data, const Index* starts,
                             std::int64_t selected) {
  const std::int64_t i = thread_number();
  if (i >= items) return;
  const std::int64_t list = group_of(i, data.offsets, selected);
  data.items[i] = data.values[starts[list] + (i - data.offsets[list])];
}

template <class Index, class Word>
__global__ void gather_items(std::int64_t items, Data<Index, Word> data, const Index* starts,
                             const Index* stops, Index index) {
  const std::int64_t i = thread_number();
  if (i >= items) return;
  data.items[i] = data.values[starts[i] + position_of<Index>(index, stops[i] - starts[i])];
}

/// Runs `kernel(count, arguments...)` with a thread for each of `count`.
template <class Function, class... Arguments>
void launch(const Call& call, Function kernel, std::int64_t count, Arguments... arguments) {
  if (count == 0) return;
  kernel<<<ceil_div(count, kThreads), kThreads, 0, cuda::stream_of(call)>>>(count, arguments...);
  cuda::check(cudaGetLastError(), "launching a stage");
}

template <class Index, class Word>
class Naive : public Kernel {
 public:
  explicit Naive(const Problem& problem) : sizes_(sizes_of(problem)), carry_(sizes_.selected) {
    if (sizes_.slice.kind != Slice::Kind::list_view) {
      starts_ = cuda::Buffer<Index>(sizes_.selected);
      stops_ = cuda::Buffer<Index>(sizes_.selected);
    }
    std::size_t bytes = 0;
    const int longest = std::min(std::max(sizes_.rows, sizes_.selected), kLongestScan) + 1;
    cuda::check(
        ::cub::DeviceScan::InclusiveSum(nullptr, bytes, carry_.data(), carry_.data(), longest),
        "sizing the scan");
    scan_space_ = cuda::Buffer<std::byte>(bytes);
  }

  void run(const Call& call) override {
    const Data<Index, Word> data = data_of<Index, Word>(call);
    const bool is_view = sizes_.slice.kind == Slice::Kind::list_view;
    const std::int64_t selected = sizes_.selected;
    Index* const starts = is_view ? data.starts : starts_.data();
    Index* const stops = is_view ? data.stops : stops_.data();

    select(call, data);
    publish_stage(call, "carry", carry_.data(), selected);

    launch(call, find_bounds<Index>, selected, data.inner, carry_.data(), starts, stops);
    publish_stage(call, "starts", starts, selected);
    publish_stage(call, "stops", stops, selected);
    if (is_view) return;

    if (sizes_.slice.kind == Slice::Kind::item) {
      launch(call, rebase<Index>, sizes_.rows + 1, data.outer, data.offsets);
      publish_stage(call, "offsets", data.offsets, sizes_.rows + 1);
      launch(call, gather_items<Index, Word>, sizes_.items, data, starts, stops, index());
      return;
    }
    launch(call, count_values<Index>, selected, starts, stops, data.offsets + 1);
    scan(call, data.offsets, selected);
    publish_stage(call, "offsets", data.offsets, selected + 1);
    launch(call, gather_lists<Index, Word>, sizes_.items, data, starts, selected);
  }

 private:
  Index index() const { return static_cast<Index>(sizes_.slice.index); }

  void select(const Call& call, const Data<Index, Word>& data) {
    const Slice& slice = sizes_.slice;
    if (slice.kind == Slice::Kind::item) {
      launch(call, carry_every_list<Index>, sizes_.selected, data.outer, carry_.data());
    } else if (slice.kind == Slice::Kind::range) {
      launch(call, count_range<Index>, sizes_.rows, data.outer, slice.range, data.row_offsets + 1);
      scan(call, data.row_offsets, sizes_.rows);
      launch(call, carry_range<Index>, sizes_.selected, data.outer, slice.range, data.row_offsets,
             sizes_.rows, carry_.data());
    } else {
      launch(call, carry_one_list<Index>, sizes_.rows, data.outer, index(), carry_.data());
    }
  }

  /// Turns the counts in offsets[1..groups] into offsets. Each piece starts on the total that the
  /// one before it ended on.
  void scan(const Call& call, Index* offsets, std::int64_t groups) {
    const cudaStream_t stream = cuda::stream_of(call);
    cuda::check(cudaMemsetAsync(offsets, 0, sizeof(Index), stream), "clearing the first offset");
    for (std::int64_t done = 0; done < groups; done += kLongestScan) {
      const int count = std::min(groups - done, kLongestScan) + 1;
      std::size_t bytes = scan_space_.size();
      cuda::check(::cub::DeviceScan::InclusiveSum(scan_space_.data(), bytes, offsets + done,
                                                  offsets + done, count, stream),
                  "scanning");
    }
  }

  Sizes sizes_;
  cuda::Buffer<Index> carry_;
  cuda::Buffer<Index> starts_;
  cuda::Buffer<Index> stops_;
  cuda::Buffer<std::byte> scan_space_;
};

const Registration kNaive(Implementation{
    .workload = "ragged",
    .name = "cuda-naive",
    .device = "cuda",
    .summary = "a chain of kernels: carry, starts and stops, scan, gather",
    .setup = setup_by_types<Naive>});

}  // namespace
}  // namespace bench::ragged
