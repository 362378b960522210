// Vector helpers, included once for each instruction set.
#if defined(BENCH_SEARCH_CPU_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BENCH_SEARCH_CPU_VECTORS_INL
#undef BENCH_SEARCH_CPU_VECTORS_INL
#else
#define BENCH_SEARCH_CPU_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace bench::search::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;

template <class T>
inline constexpr int kLanes = hn::MaxLanes(hn::ScalableTag<T>());

/// Fewer values than a vector holds, followed by zeros.
template <class T>
HWY_INLINE Vector<T> load_tail(const T* values, std::int64_t count) {
  const hn::ScalableTag<T> d;
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  return hn::MaskedLoad(hn::FirstN(d, count), d, values);
#else  // Highway's masked load would read the whole vector.
  T padded[kLanes<T>] = {};
  std::copy_n(values, count, padded);
  return hn::LoadU(d, padded);
#endif
}

template <class V>
HWY_INLINE auto sum_of_lanes(V vector) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), vector));
}

}  // namespace bench::search::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
