#include "kernels/search/cpu/intake.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "kernels/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/search/cpu/intake.cpp"
#include <hwy/foreach_target.h>

#include "kernels/search/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bench::search::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE float widen(float value) { return value; }
HWY_INLINE double widen(double value) { return value; }

/// The bits of an f16. C++20 has no such type.
HWY_INLINE float widen(std::uint16_t half) {
  const std::int32_t magnitude = half & 0x7FFF;
  const std::int32_t exponent_shift = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
  const std::int32_t normal = (magnitude << 13) + (exponent_shift << 23);
  const auto subnormal = std::bit_cast<std::int32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  const std::int32_t is_normal = -static_cast<std::int32_t>(magnitude >= 0x400);
  return std::bit_cast<float>((normal & is_normal) | (subnormal & ~is_normal) |
                              (half & 0x8000) << 16);
}

/// NaN if there is one: as integers, magnitudes keep their order and NaN tops them all.
template <class Source>
HWY_INLINE double largest_of(const void* table, std::int64_t first, std::int64_t count) {
  using Bits = hwy::MakeSigned<Source>;
  const Source* const values = static_cast<const Source*>(table) + first;
  Bits largest = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    largest = std::max<Bits>(largest, std::bit_cast<Bits>(values[i]) & hwy::LimitsMax<Bits>());
  }
  return widen(std::bit_cast<Source>(largest));
}

double largest_magnitude(const Table& table, std::int64_t row) {
  const auto [values, scalar, rows, dim] = table;
  if (scalar == Scalar::f16) return largest_of<std::uint16_t>(values, row * dim, dim);
  if (scalar == Scalar::f32) return largest_of<float>(values, row * dim, dim);
  return largest_of<double>(values, row * dim, dim);
}

template <class Source, class T>
HWY_INLINE void convert(const void* table, std::int64_t first, std::int64_t count, T* target) {
  const Source* const values = static_cast<const Source*>(table) + first;
  for (std::int64_t i = 0; i < count; ++i) target[i] = static_cast<T>(widen(values[i]));
}

template <class T>
void read_row(const Table& table, std::int64_t row, T* target) {
  const auto [values, scalar, rows, dim] = table;
  if (scalar == Scalar::f16) return convert<std::uint16_t>(values, row * dim, dim, target);
  if (scalar == Scalar::f32) return convert<float>(values, row * dim, dim, target);
  convert<double>(values, row * dim, dim, target);
}

/// False for a zero vector, which stays one.
template <class T>
bool normalize(T* values, std::int64_t dim) {
  const T norm = std::sqrt(sum_of_terms(values, values, dim, AddProduct()));
  const T factor = norm > 0 ? 1 / norm : 0;
  for (std::int64_t i = 0; i < dim; ++i) values[i] *= factor;
  return norm > 0;
}

}  // namespace
}  // namespace bench::search::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench::search::cpu {
namespace {

/// Less work than this does not pay for waking other threads.
constexpr std::int64_t kFewestSharedValues = 1 << 15;

template <class T>
std::optional<Flaw> flaw_of(double largest, const ValueRange<T>& range) {
  if (!std::isfinite(largest)) return Flaw::not_finite;
  if (largest > range.most) return Flaw::too_large;
  if (largest > 0 && largest < range.least) return Flaw::too_small;
  return std::nullopt;
}

}  // namespace

template <class T>
Intake<T>::Intake(std::string_view name, const Options& options, bool always_copies, int threads)
    : name_(name),
      metric_(options.metric),
      checks_(options.checks_values),
      always_copies_(always_copies),
      threads_(threads) {}

template <class T>
bool Intake<T>::copies(Scalar scalar) const {
  return always_copies_ || metric_ == Metric::cosine || scalar != kScalarOf<T>;
}

template <class T>
void Intake<T>::reserve(Scalar scalar, std::int64_t rows, std::int64_t dim) {
  if (!copies(scalar) || is_zero_.size() >= rows) return;
  values_ = bench::cpu::Buffer<T>(rows * dim);
  is_zero_ = bench::cpu::Buffer<bool>(rows);
}

template <class T>
Points<T> Intake<T>::take(const Table& table) {
  const std::int64_t dim = table.dim;
  const bool is_copied = copies(table.scalar);
  const Points<T> in_place = {static_cast<const T*>(table.values), dim};
  if (!is_copied && !checks_) return in_place;

  reserve(table.scalar, table.rows, dim);
  const auto largest_in = BENCH_SIMD_DISPATCH(largest_magnitude);
  const auto read = BENCH_SIMD_DISPATCH(read_row<T>);
  const auto to_unit_length = BENCH_SIMD_DISPATCH(normalize<T>);
  const ValueRange<T> range(dim, metric_);
  const auto flaw_in = [&](std::int64_t row) { return flaw_of(largest_in(table, row), range); };
  std::int64_t first_flawed = table.rows;
  bool has_zeros = false;
#pragma omp parallel for num_threads(threads_) if (table.rows * dim >= kFewestSharedValues) \
    reduction(min : first_flawed) reduction(|| : has_zeros)
  for (std::int64_t row = 0; row < table.rows; ++row) {
    if (checks_ && flaw_in(row)) first_flawed = std::min(first_flawed, row);
    if (!is_copied) continue;
    read(table, row, &values_[row * dim]);
    if (metric_ != Metric::cosine) continue;
    is_zero_[row] = !to_unit_length(&values_[row * dim], dim);
    has_zeros = has_zeros || is_zero_[row];
  }
  if (first_flawed < table.rows) {
    refuse_row(name_, first_flawed, flaw_in(first_flawed).value_or(Flaw::not_finite));
  }
  if (!is_copied) return in_place;
  return {values_.data(), dim, has_zeros ? is_zero_.data() : nullptr};
}

template class Intake<float>;
template class Intake<double>;

}  // namespace bench::search::cpu
#endif
