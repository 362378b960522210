#include "harness/define/expectation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "harness/data/convert.hpp"
#include "harness/data/parallel.hpp"
#include "harness/define/checking.hpp"

namespace bench {
namespace {

/// The first `size` values of an output, with a complex number as two.
ArrayView first_reals(const Array& output, std::int64_t size) {
  return {{part_type(output.dtype), {size}}, output.data};
}

}  // namespace

DType widest(DType dtype) {
  return is_complex(dtype) ? DType::c128 : is_float(dtype) ? DType::f64 : dtype;
}

Array padded(const Array& values, const ArraySpec& spec) {
  Array typed = converted(values, spec.dtype);
  if (typed.shape == spec.shape) return typed;
  Array whole(spec);
  std::memcpy(whole.data, typed.data, std::min(typed.bytes(), whole.bytes()));
  return whole;
}

Expectation::Expectation(std::string name, const ArraySpec& spec, const Array& exact)
    : name_(std::move(name)),
      exact_(converted(exact, widest(spec.dtype))),
      rounded_(padded(exact_, spec)) {
  if (!is_float(part_type(spec.dtype))) return;
  truth_.emplace(exact_, spec.dtype);
  evidence.magnitude = truth_->magnitude();
  evidence.own = truth_->errors_of(rounded_);
}

Verdict Expectation::check_stated(const Array& output, double absolute, double relative,
                                  double tolerance) const {
  if (!truth_) return check_integers(output, absolute, relative, tolerance);
  const double* const right = truth_->values();
  const auto allowed_at = [&](std::int64_t i) {
    const double size = is_complex(output.dtype) ? std::hypot(right[i], right[i ^ 1]) : right[i];
    return absolute + relative * std::abs(size);
  };
  Verdict verdict = check_floats(output, allowed_at, tolerance);
  if (!verdict.ok() && std::isfinite(verdict.error_ratio)) {
    verdict.diagnosis =
        diagnose(truth_->errors_of(output), evidence, first_reals(output, truth_->size()));
  }
  return verdict;
}

Verdict Expectation::check_derived(const Array& output, double slack, double tolerance) const {
  if (!truth_) {
    Verdict verdict = check_integers(output, 0, 0, tolerance);
    if (!verdict.ok() && alternative && 2 * verdict.wrong_count < output.size()) {
      verdict.diagnosis = "where ties or rounding may go either way, give the workload a check";
    }
    return verdict;
  }
  Spread allowed = allowed_errors(evidence, output.dtype, truth_->size());
  // The room for a long f32 sum is none for values that were stored in f16.
  if (output.dtype == DType::f32 &&
      is_representable(first_reals(output, truth_->size()), DType::f16)) {
    Evidence shallow = evidence;
    shallow.depth = 1;
    allowed = allowed_errors(shallow, output.dtype, truth_->size());
  }
  const auto allowed_at = [&](std::int64_t i) { return slack * allowed.max * truth_->scale_at(i); };
  Verdict verdict = check_floats(output, allowed_at, tolerance);
  if (!std::isfinite(verdict.error_ratio)) return verdict;

  const Errors errors = truth_->errors_of(output);
  const double rms_ratio = errors.rms > 0 ? errors.rms / (slack * allowed.rms) : 0;
  verdict.error_ratio = std::max(verdict.error_ratio, rms_ratio);
  verdict.error_multiple = error_multiple(errors, evidence, output.dtype);
  if (verdict.ok() && rms_ratio > tolerance) {
    // No one value is too far off, but together they are. Name those beyond the average's bound.
    const auto on_average = [&](std::int64_t i) {
      return slack * allowed.rms * truth_->scale_at(i);
    };
    const Verdict beyond = check_floats(output, on_average, tolerance);
    verdict.wrong_count = beyond.wrong_count;
    verdict.first = beyond.first;
    if (verdict.first) verdict.first->expected += " in root mean square";
  }
  if (verdict.ok()) return verdict;
  const double multiple = *verdict.error_multiple;
  verdict.diagnosis = fmt::format("its error is {} times the reference's",
                                  multiple < 10    ? fmt::format("{:.1f}", multiple)
                                  : multiple < 1e6 ? fmt::format("{:.0f}", multiple)
                                                   : fmt::format("{:.1e}", multiple));
  const std::string kind = diagnose(errors, evidence, first_reals(output, truth_->size()));
  if (!kind.empty()) verdict.diagnosis += ": " + kind;
  return verdict;
}

template <class Allowed>
Verdict Expectation::check_floats(const Array& output, const Allowed& allowed_at,
                                  double tolerance) const {
  const ArrayView reals = output.parts();
  const auto check_block = [&](std::int64_t begin, std::int64_t end, Verdict& verdict) {
    std::vector<double> values(end - begin), best(end - begin);
    to_doubles(reals.dtype, reals.address_of(begin), end - begin, values.data());
    to_doubles(reals.dtype, rounded_.parts().address_of(begin), end - begin, best.data());
    for (std::int64_t i = begin; i < end; ++i) {
      const double value = values[i - begin], right = truth_->values()[i];
      // An output can be no closer than the nearest value of its type.
      if (value == best[i - begin]) continue;
      if (std::isnan(value) && std::isnan(best[i - begin]) && !reals.is_poison(i)) continue;
      const double allowed = std::isfinite(right) ? allowed_at(i) : 0;
      if (verdict.admits(std::abs(value - right), allowed, tolerance)) continue;
      verdict.count_wrong(name_, reals, i, [&] {
        return allowed > 0 ? within_text(right, tolerance * allowed)
                           : exact_.parts().element_text(i);
      });
    }
  };
  return check_blocks(truth_->size(), kLightBlock, check_block);
}

Verdict Expectation::check_integers(const Array& output, double absolute, double relative,
                                    double tolerance) const {
  const auto check_block = [&](std::int64_t begin, std::int64_t end, Verdict& verdict) {
    const std::int64_t bytes = (end - begin) * size_of(output.dtype);
    if (std::memcmp(output.address_of(begin), exact_.address_of(begin), bytes) == 0) return;
    for (std::int64_t i = begin; i < end; ++i) {
      const long double value = output.number(i), right = exact_.number(i);
      if (alternative && value == alternative->number(i)) continue;
      const double allowed = absolute + relative * std::abs(right);
      if (verdict.admits(std::abs(value - right), allowed, tolerance)) continue;
      verdict.count_wrong(name_, output, i, [&] {
        return allowed > 0 ? within_text(right, tolerance * allowed) : exact_.element_text(i);
      });
    }
  };
  return check_blocks(exact_.size(), kLightBlock, check_block);
}

}  // namespace bench
