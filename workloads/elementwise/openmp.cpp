// One pass of vectors. Memory bounds it, so a large output is written with streaming stores, which
// spare the read of each line that an ordinary store makes: four arrays move instead of five.
#include "frameworks/cpu/caches.hpp"
#include "harness/core/registry.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/streaming.hpp"
#include "workloads/elementwise/workload.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "workloads/elementwise/openmp.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::elementwise::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag, class T>
HWY_INLINE hn::Vec<Tag> smaller_eigenvalues(Tag tag, const Data<T>& data, std::int64_t i) {
  const auto xx = hn::LoadU(tag, data.xx + i);
  const auto yy = hn::LoadU(tag, data.yy + i);
  const auto xy = hn::LoadU(tag, data.xy + i);
  const auto gap = hn::Sub(xx, yy);
  const auto twice_xy = hn::Add(xy, xy);
  const auto root = hn::Sqrt(hn::MulAdd(gap, gap, hn::Mul(twice_xy, twice_xy)));
  return hn::Mul(hn::Set(tag, T{0.5}), hn::Sub(hn::Add(xx, yy), root));
}

/// `begin` is on a cache line.
template <class T>
void solve(Data<T> data, std::int64_t begin, std::int64_t end, bool streams) {
  const hn::ScalableTag<T> tag;
  const std::int64_t lanes = hn::Lanes(tag);
  std::int64_t i = begin;
  for (; i + lanes <= end; i += lanes) {
    const auto out = smaller_eigenvalues(tag, data, i);
    if (streams) {
      for (const T* input : {data.xx, data.yy, data.xy}) cpu::prefetch_ahead(input + i);
      hn::Stream(out, tag, data.out + i);
    } else {
      hn::Store(out, tag, data.out + i);
    }
  }
  const hn::CappedTag<T, 1> one;
  for (; i < end; ++i) hn::StoreU(smaller_eigenvalues(one, data, i), one, data.out + i);
  hwy::FlushStream();
}

}  // namespace
}  // namespace bench::elementwise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::elementwise {
namespace {

template <class T>
class Threaded : public Kernel {
 public:
  explicit Threaded(const Problem& problem)
      : count_(count_of(problem)),
        threads_(problem.threads),
        streams_(cpu::outgrows_caches(4.0 * sizeof(T) * count_)) {}

  void run(const Call& call) override {
    const Data<T> data = data_of<T>(call);
    cpu::for_each_chunk(count_, threads_, streams_, [&](std::int64_t begin, std::int64_t end) {
      solve_(data, begin, end, streams_);
    });
  }

 private:
  std::int64_t count_;
  int threads_;
  bool streams_;
  void (*solve_)(Data<T>, std::int64_t, std::int64_t, bool) = BENCH_SIMD_DISPATCH(solve<T>);
};

const Registration kThreaded(Implementation{.workload = "elementwise",
                                            .name = "openmp",
                                            .device = "cpu",
                                            .summary = "one pass of vectors, with streaming stores",
                                            .setup = setup_by_precision<Threaded>});

}  // namespace
}  // namespace bench::elementwise
#endif
