// No stage goes through global memory. `:,I` selects, scans and gathers in one pass
// (cuda_pack.cuh), and a range takes that pass once for its lists and once for their values. A view
// and `:,:,I` have one output for each input, so they need no scan.
#include <optional>

#include "frameworks/cuda/call_stream.hpp"
#include "harness/core/registry.hpp"
#include "workloads/ragged/cuda_pack.cuh"

namespace bench::ragged {
namespace {

constexpr int kMapThreads = 256;
constexpr int kPerThread = 4;
constexpr int kPerBlock = kMapThreads * kPerThread;

/// Does `store(i, load(i))` for this block's share of [0, count), with all the loads first: each is
/// a chain of dependent reads, and only many at once keep memory busy.
template <class Load, class Store>
__device__ void map_share(std::int64_t count, Load load, Store store) {
  const std::int64_t first = std::int64_t{blockIdx.x} * kPerBlock + threadIdx.x;
  if (first >= count) return;
  decltype(load(0)) loaded[kPerThread];
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) loaded[i] = load(min(first + i * kMapThreads, count - 1));
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) {
    if (first + i * kMapThreads < count) store(first + i * kMapThreads, loaded[i]);
  }
}

template <class Index, class Spans>
__global__ void __launch_bounds__(kMapThreads)
    view_lists(Spans spans, std::int64_t rows, Index* starts, Index* stops) {
  map_share(
      rows, [&](std::int64_t row) { return spans.span(row); },
      [&](std::int64_t row, Span<Index> span) {
        starts[row] = span.first;
        stops[row] = span.first + span.length;
      });
}

template <class Index, class Word>
__global__ void __launch_bounds__(kMapThreads)
    pick_items(Data<Index, Word> data, EntryOfEach<Index> entries, std::int64_t rows,
               std::int64_t items) {
  const Index first_list = data.outer[0];
  map_share(
      items, [&](std::int64_t i) { return data.values[entries[first_list + i]]; },
      [&](std::int64_t i, Word item) { data.items[i] = item; });
  map_share(
      rows + 1, [&](std::int64_t row) { return data.outer[row]; },
      [&](std::int64_t row, Index list) { data.offsets[row] = list - first_list; });
}

template <class Index, class Word>
class Fused : public Kernel {
 public:
  explicit Fused(const Problem& problem) : sizes_(sizes_of(problem)) {
    const Slice::Kind kind = sizes_.slice.kind;
    if (kind == Slice::Kind::list || kind == Slice::Kind::range) {
      value_packer_.emplace(sizes_.selected, sizes_.items);
    }
    if (kind == Slice::Kind::range) {
      list_packer_.emplace(sizes_.rows, sizes_.selected);
      carry_ = cuda::Buffer<Index>(sizes_.selected);
    }
  }

  void run(const Call& call) override {
    const Data<Index, Word> data = data_of<Index, Word>(call);
    const cudaStream_t stream = cuda::stream_of(call);
    const Slice& slice = sizes_.slice;
    const auto one_list = values_of(EntryOfEach(data.outer, slice.index), data, sizes_);
    switch (slice.kind) {
      case Slice::Kind::list:
        value_packer_->pack(one_list, data.offsets, data.items, stream);
        break;
      case Slice::Kind::range:
        list_packer_->pack(KeptListSpans<Index>{data.outer, slice.range}, data.row_offsets,
                           carry_.data(), stream);
        value_packer_->pack(values_of(carry_.data(), data, sizes_), data.offsets, data.items,
                            stream);
        break;
      case Slice::Kind::list_view:
        view_lists<<<blocks_for(sizes_.rows), kMapThreads, 0, stream>>>(one_list, sizes_.rows,
                                                                        data.starts, data.stops);
        break;
      case Slice::Kind::item:
        pick_items<<<blocks_for(std::max(sizes_.rows + 1, sizes_.items)), kMapThreads, 0, stream>>>(
            data, EntryOfEach(data.inner, slice.index), sizes_.rows, sizes_.items);
        break;
    }
    cuda::check(cudaGetLastError(), "launching the slice");
  }

 private:
  static unsigned blocks_for(std::int64_t count) {
    return std::max<std::int64_t>(1, ceil_div(count, kPerBlock));
  }

  Sizes sizes_;
  std::optional<Packer<Index>> list_packer_;
  std::optional<Packer<Index>> value_packer_;
  cuda::Buffer<Index> carry_;
};

const Registration kFused(Implementation{
    .workload = "ragged",
    .name = "cuda-fused",
    .device = "cuda",
    .summary = "select, scan and gather in one pass, balanced by values",
    .setup = setup_by_types<Fused>});

}  // namespace
}  // namespace bench::ragged
