// `:,I` selects, scans and copies in one pass (cpu_pack.hpp), and a range takes that pass once for
// its lists and once for their values. A view and `:,:,I` have one output for each input, so they
// need no scan.
#include "frameworks/cpu/caches.hpp"
#include "harness/core/registry.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/streaming.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/ragged/openmp.cpp"
#include <hwy/foreach_target.h>

#include "workloads/ragged/cpu_chunk-inl.hpp"

#if HWY_ONCE
namespace bench::ragged {
namespace {

template <class Index, class Word>
struct PickedItems {
  using Element = Word;

  EntryOfEach<Index> entries;
  const Word* values;

  Word operator[](std::int64_t list) const {
    const Word* const item = values + entries[list];
    cpu::prefetch_ahead(item);
    return *item;
  }
};

template <class Index, class Word>
class Threaded : public Kernel {
 public:
  explicit Threaded(const Problem& problem)
      : sizes_(sizes_of(problem)),
        threads_(problem.threads),
        streams_(cpu::outgrows_caches(2 * total_bytes(problem.outputs))),
        packer_(std::max(sizes_.rows, sizes_.selected), threads_, streams_),
        carry_(sizes_.slice.kind == Slice::Kind::range ? sizes_.selected : 0) {}

  void run(const Call& call) override {
    const Data<Index, Word> data = data_of<Index, Word>(call);
    const Slice& slice = sizes_.slice;
    switch (slice.kind) {
      case Slice::Kind::list:
        pack_values(EntryOfEach(data.outer, slice.index), data);
        break;
      case Slice::Kind::range:
        pack(KeptListSpans<Index>{data.outer, slice.range}, sizes_.rows, data.row_offsets,
             carry_.data());
        pack_values(carry_.data(), data);
        break;
      case Slice::Kind::list_view:
        view(values_of(EntryOfEach(data.outer, slice.index), data, sizes_), data);
        break;
      case Slice::Kind::item:
        write(ShiftedOffsets<Index>{data.outer, -data.outer[0]}, sizes_.rows + 1, data.offsets);
        write(PickedItems<Index, Word>{{data.inner + data.outer[0], slice.index}, data.values},
              sizes_.items, data.items);
        break;
    }
  }

 private:
  template <class Spans>
  void pack(const Spans& spans, std::int64_t count, Index* offsets,
            typename Spans::Element* packed) {
    packer_.pack(spans, count,
                 {BENCH_SIMD_DISPATCH(generate<ShiftedOffsets<Index>>),
                  BENCH_SIMD_DISPATCH(copy_elements<Spans>)},
                 offsets, packed);
  }

  template <class Lists>
  void pack_values(Lists lists, const Data<Index, Word>& data) {
    pack(values_of(lists, data, sizes_), sizes_.selected, data.offsets, data.items);
  }

  template <class Spans>
  void view(const Spans& spans, const Data<Index, Word>& data) const {
    const auto view_chunk = BENCH_SIMD_DISPATCH(view_spans<Spans>);
    cpu::for_each_chunk(sizes_.rows, threads_, streams_, [&](std::int64_t begin, std::int64_t end) {
      view_chunk(spans, begin, end, data.starts, data.stops, streams_);
    });
  }

  template <class Source>
  void write(const Source& source, std::int64_t count, typename Source::Element* target) const {
    const auto write_chunk = BENCH_SIMD_DISPATCH(generate<Source>);
    cpu::for_each_chunk(count, threads_, streams_, [&](std::int64_t begin, std::int64_t end) {
      write_chunk(source, begin, end, target, streams_);
    });
  }

  Sizes sizes_;
  int threads_;
  bool streams_;
  ThreadedPacker<Index> packer_;
  cpu::Buffer<Index> carry_;
};

const Registration kThreaded(Implementation{
    .workload = "ragged",
    .name = "openmp",
    .device = "cpu",
    .summary = "select, scan and copy in one pass, with streaming stores",
    .setup = setup_by_types<Threaded>});

}  // namespace
}  // namespace bench::ragged
#endif
