#include "harness/define/draw.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "harness/core/text.hpp"
#include "harness/data/convert.hpp"
#include "harness/data/generate.hpp"

namespace bench {
namespace {

template <class T>
Array draw_as(Distribution::Kind kind, double first, double second, const Shape& shape,
              Random random) {
  if constexpr (std::is_integral_v<T>) {
    const auto low = static_cast<std::int64_t>(first);
    const auto span = static_cast<std::int64_t>(second - first);
    return generate<T>(shape, [=](std::int64_t i) { return low + random.below(span, i); });
  } else if (kind == Distribution::Kind::normal) {
    return generate<T>(shape, [=](std::int64_t i) { return first + second * random.normal(i); });
  } else {
    const T highest = std::nextafter(static_cast<T>(second), static_cast<T>(first));
    return generate<T>(shape, [=](std::int64_t i) {
      return std::min(static_cast<T>(first + (second - first) * random.uniform(i)), highest);
    });
  }
}

/// The largest value of a narrow float type that is below `limit`.
double highest_below(DType dtype, double limit) {
  const double step =
      std::max(std::abs(limit), info_of(dtype).smallest_normal) * unit_roundoff(dtype);
  double below = limit;
  while (rounded_to(dtype, below) >= limit) below -= step / 2;
  return rounded_to(dtype, below);
}

}  // namespace

Array draw(const Distribution& distribution, const Params& params, const ArraySpec& spec,
           Random random) {
  if (spec.size() == 0) return Array(spec);
  if (is_complex(spec.dtype)) {
    const Array both(spec);
    const Array parts = draw(distribution, params, both.parts(), random);
    std::memcpy(both.data, parts.data, parts.bytes());
    return both;
  }
  const double first = distribution.first(params);
  double second = distribution.second(params);
  const bool is_uniform = distribution.kind == Distribution::Kind::uniform;
  if (is_uniform ? second <= first : second < 0) {
    throw distribution.second.error(is_uniform ? "the high end must be above the low one"
                                               : "a standard deviation cannot be negative");
  }
  const bool is_whole = !is_float(spec.dtype);
  if (!can_hold(spec.dtype, first) || !can_hold(spec.dtype, second - (is_whole ? 1.0L : 0.0L)) ||
      (is_whole && std::max(-first, second) >= 0x1p62)) {
    throw distribution.second.error("cannot draw " + to_string(spec.dtype) + " values with " +
                                    exact_text(first) + " and " + exact_text(second));
  }
  // The types that C++ lacks are drawn in one that it has.
  const DType drawn = is_native(spec.dtype) ? spec.dtype : is_whole ? DType::u8 : DType::f32;
  if (drawn != spec.dtype && !is_whole && is_uniform) second = highest_below(spec.dtype, second);
  return converted(with_type(drawn,
                             [&]<class T>() {
                               return draw_as<T>(distribution.kind, first, second, spec.shape,
                                                 random);
                             }),
                   spec.dtype);
}

}  // namespace bench
