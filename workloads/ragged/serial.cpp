// The plain algorithm, a stage at a time: which lists are selected (the carry), where each starts
// and stops, where each goes in the output, and last the values.
#include <algorithm>

#include "harness/core/registry.hpp"
#include "kernels/cpu/memory.hpp"
#include "workloads/ragged/workload.hpp"

namespace bench::ragged {
namespace {

using Kind = Slice::Kind;

template <class Index, class Word>
class Serial final : public Kernel {
 public:
  explicit Serial(const Problem& problem)
      : sizes_(sizes_of(problem)),
        carry_(sizes_.selected),
        starts_(is_view() ? 0 : sizes_.selected),
        stops_(starts_.size()) {}

  void run(const Call& call) override {
    const Data<Index, Word> data = data_of<Index, Word>(call);
    select_lists(data);
    publish_stage(call, "carry", carry_.data(), sizes_.selected);

    Index* const starts = is_view() ? data.starts : starts_.data();
    Index* const stops = is_view() ? data.stops : stops_.data();
    for (std::int64_t i = 0; i < sizes_.selected; ++i) {
      starts[i] = data.inner[carry_[i]];
      stops[i] = data.inner[carry_[i] + 1];
    }
    publish_stage(call, "starts", starts, sizes_.selected);
    publish_stage(call, "stops", stops, sizes_.selected);
    if (is_view()) return;

    if (sizes_.slice.kind == Kind::item) {
      pick_items(data);
    } else {
      pack_lists(data);
    }
    publish_stage(call, "offsets", data.offsets, call.outputs.at("offsets").size());
  }

 private:
  bool is_view() const { return sizes_.slice.kind == Kind::list_view; }

  void select_lists(const Data<Index, Word>& data) {
    const Slice& slice = sizes_.slice;
    std::int64_t selected = 0;
    if (slice.kind == Kind::range) data.row_offsets[0] = 0;
    for (std::int64_t row = 0; row < sizes_.rows; ++row) {
      const std::int64_t first = data.outer[row];
      const std::int64_t length = data.outer[row + 1] - first;
      if (slice.kind == Kind::range) {
        for (std::int64_t i = 0; i < slice.range.count(length); ++i) {
          carry_[selected++] = first + slice.range.first(length) + i * slice.range.step;
        }
        data.row_offsets[row + 1] = selected;
      } else if (slice.kind == Kind::item) {
        for (std::int64_t i = 0; i < length; ++i) carry_[selected++] = first + i;
      } else {
        carry_[selected++] = first + position_of(slice.index, length);
      }
    }
  }

  void pack_lists(const Data<Index, Word>& data) const {
    data.offsets[0] = 0;
    for (std::int64_t i = 0; i < sizes_.selected; ++i) {
      data.offsets[i + 1] = data.offsets[i] + (stops_[i] - starts_[i]);
    }
    for (std::int64_t i = 0; i < sizes_.selected; ++i) {
      std::copy(data.values + starts_[i], data.values + stops_[i], data.items + data.offsets[i]);
    }
  }

  void pick_items(const Data<Index, Word>& data) const {
    for (std::int64_t row = 0; row <= sizes_.rows; ++row) {
      data.offsets[row] = data.outer[row] - data.outer[0];
    }
    for (std::int64_t i = 0; i < sizes_.selected; ++i) {
      const std::int64_t length = stops_[i] - starts_[i];
      data.items[i] = data.values[starts_[i] + position_of(sizes_.slice.index, length)];
    }
  }

  Sizes sizes_;
  cpu::Buffer<Index> carry_;
  cpu::Buffer<Index> starts_;
  cpu::Buffer<Index> stops_;
};

const Registration kSerial(Implementation{
    .workload = "ragged",
    .name = "serial",
    .device = "cpu",
    .summary = "carry, starts and stops, offsets, then values",
    .setup = setup_by_types<Serial>});

}  // namespace
}  // namespace bench::ragged
