#include "harness/data/points.hpp"

#include <array>

#include "harness/core/error.hpp"
#include "harness/data/generate.hpp"
#include "kernels/math.hpp"

namespace bench {
namespace {

constexpr std::int64_t kClusters = 64;
constexpr double kClusterRadius = 0.01;
constexpr std::int64_t kCopies = 64;
constexpr std::int64_t kRowsPerOutlier = 64;

template <class T>
Array draw(const Population& population, const Shape& shape, Random random) {
  constexpr bool kIsSingle = std::is_same_v<T, float>;
  // Squares of this, and of its inverse, leave room for sums but not for a further product.
  constexpr double kExtreme = kIsSingle ? 0x1p50 : 0x1p490;
  const std::int64_t dim = shape.empty() ? 1 : shape.back();
  const Random shared = Random(population.seed).fork(1);
  const Random by_row = random.fork(2);
  // A coordinate of one of `count` points that belong to the population.
  const auto shared_point = [&](std::int64_t count, std::int64_t i) {
    return shared.uniform<T>(by_row.below(count, i / dim) * dim + i % dim);
  };
  const auto signed_unit = [&](std::int64_t i) {
    const double value = random.uniform(i);
    return value < 0.5 ? value - 1 : value;
  };
  const auto fill = [&](const auto& value) { return generate<T>(shape, value); };

  const std::string& name = population.distribution;
  if (name == "uniform") return fill([&](std::int64_t i) { return random.uniform<T>(i); });
  if (name == "normal") return fill([&](std::int64_t i) { return random.normal(i); });
  if (name == "clustered") {
    return fill([&](std::int64_t i) {
      return shared_point(kClusters, i) + kClusterRadius * random.normal(i);
    });
  }
  if (name == "duplicates") {
    const std::int64_t distinct = ceil_div(population.size, kCopies);
    return fill([&](std::int64_t i) { return shared_point(distinct, i); });
  }
  if (name == "sorted") {
    const double size = ArraySpec{DType::f32, shape}.size();
    return fill([&](std::int64_t i) { return random.uniform(i) + (i - i % dim) / size; });
  }
  if (name == "grid") return fill([&](std::int64_t i) { return random.below(3, i) - 1; });
  if (name == "far") {
    return fill([&](std::int64_t i) { return (kIsSingle ? 0x1p10 : 0x1p30) + random.uniform(i); });
  }
  if (name == "huge") return fill([&](std::int64_t i) { return signed_unit(i) * kExtreme; });
  if (name == "tiny") return fill([&](std::int64_t i) { return signed_unit(i) / kExtreme; });
  if (name == "outliers") {
    return fill([&](std::int64_t i) {
      const std::int64_t lot = by_row.below(kRowsPerOutlier, i / dim);
      return random.normal(i) * (lot > 1 ? 1 : std::array{0x1p20, 0x1p-20}[lot]);
    });
  }
  throw unknown_name("distribution", name, distribution_names());
}

}  // namespace

std::vector<std::string> distribution_names() {
  return {"uniform", "normal", "clustered", "duplicates", "sorted",
          "grid",    "far",    "huge",      "tiny",       "outliers"};
}

Array draw_points(const Population& population, const ArraySpec& spec, Random random) {
  return with_float_type(spec.dtype,
                         [&]<class T>() { return draw<T>(population, spec.shape, random); });
}

}  // namespace bench
