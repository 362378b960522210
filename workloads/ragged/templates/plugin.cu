// The slice [:, I] of lists of lists. Row r holds the lists from outer[r] up to outer[r + 1], and
// list l holds the values from inner[l] up to inner[l + 1].
//   in   outer[rows + 1], inner[lists + 1], values
//   out  offsets[rows + 1], from 0; items
// Offsets are all int32 or all int64. Values have 4 or 8 bytes, and are copied bit for bit.
#include <bench/plugin.hpp>
#include <cub/device/device_scan.cuh>

using bench::plugin::Call;
using bench::plugin::Problem;
using std::int64_t;

constexpr int kBlock = 256;

int64_t index_of(const Problem& problem) {
  const std::string slice(problem.text("slice"));
  const std::string last = slice.substr(slice.find(',') + 1);
  if (last.find(':') != std::string::npos || !problem.has("items")) {
    throw bench::plugin::Unsupported("takes only the slice :,I in packed form");
  }
  return std::stoll(last);
}

template <class Index>
__global__ void count_items(const Index* outer, const Index* inner, int64_t rows, int64_t index,
                            Index* counts) {
  const int64_t row = int64_t{blockIdx.x} * kBlock + threadIdx.x;
  if (row == rows) counts[row] = 0;
  if (row >= rows) return;
  const int64_t list = outer[index < 0 ? row + 1 : row] + index;
  counts[row] = inner[list + 1] - inner[list];
}

// Each value is moved as `width` words.
template <class Index>
__global__ void copy_items(const Index* outer, const Index* inner, const Index* offsets,
                           int64_t rows, int64_t index, int64_t width, const unsigned* values,
                           unsigned* items) {
  const int64_t row = int64_t{blockIdx.x} * kBlock + threadIdx.x;
  if (row >= rows) return;
  const unsigned* next = values + inner[outer[index < 0 ? row + 1 : row] + index] * width;
  for (int64_t i = offsets[row] * width; i < offsets[row + 1] * width; ++i) items[i] = *next++;
}

class SelectLists {
 public:
  // Untimed.
  explicit SelectLists(const Problem& problem)
      : index_(index_of(problem)), rows_(problem.size("outer") - 1) {
    problem.holds<int64_t>("outer") ? scan<int64_t>(nullptr) : scan<std::int32_t>(nullptr);
    cudaMalloc(&scratch_, scratch_bytes_);
  }
  ~SelectLists() { cudaFree(scratch_); }

  void run(const Call& call) {
    call.holds<int64_t>("outer") ? launch<int64_t>(call) : launch<std::int32_t>(call);
  }

 private:
  // Without scratch memory, it only says how much it needs.
  template <class Index>
  void scan(Index* counts, cudaStream_t stream = nullptr) {
    cub::DeviceScan::ExclusiveSum(scratch_, scratch_bytes_, counts, rows_ + 1, stream);
  }

  template <class Index>
  void launch(const Call& call) {
    const Index* outer = call.input<Index>("outer");
    const Index* inner = call.input<Index>("inner");
    Index* offsets = call.output<Index>("offsets");
    const int64_t blocks = rows_ / kBlock + 1;
    count_items<<<blocks, kBlock, 0, call.stream()>>>(outer, inner, rows_, index_, offsets);
    scan(offsets, call.stream());
    copy_items<<<blocks, kBlock, 0, call.stream()>>>(
        outer, inner, offsets, rows_, index_, call.tensor("values").dtype.bits / 32,
        static_cast<const unsigned*>(call.tensor("values").data),
        static_cast<unsigned*>(call.tensor("items").data));
  }

  int64_t index_;
  int64_t rows_;
  void* scratch_ = nullptr;
  std::size_t scratch_bytes_ = 0;
};

BENCH_PLUGIN_CLASS("ragged", "cuda", SelectLists)
