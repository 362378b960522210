#include "workloads/elementwise/reference.hpp"

#include <cmath>
#include <limits>

#include "harness/data/parallel.hpp"
#include "harness/define/checking.hpp"

namespace bench::elementwise {
namespace {

struct Truth {
  double value;
  double allowed;
};

/// The eigenvalue in float64, and the error that the formula as written can have in T.
template <class T>
Truth truth_of(double xx, double yy, double xy) {
  constexpr double kRoundoff = unit_roundoff(dtype_of<T>());
  const double square = (xx - yy) * (xx - yy) + 4 * xy * xy;
  const double root = std::sqrt(square);
  const double size = std::abs(xx) + std::abs(yy);
  // As written, the terms under the root cancel, so their error scales with the terms, not the sum.
  const double square_error =
      8 * kRoundoff * (size * size + 4 * xy * xy) + std::numeric_limits<T>::min();
  const double root_error = square > square_error ? square_error / root : std::sqrt(square_error);
  return {.value = 0.5 * (xx + yy - root),
          .allowed = 0.5 * root_error + 4 * kRoundoff * (size + root)};
}

template <class T>
class Eigenvalues final : public Reference {
 public:
  explicit Eigenvalues(Arrays inputs) : inputs_(std::move(inputs)) {}

  Verdict check(const Arrays& outputs, double tolerance) const override {
    const Array& out = outputs.at("out");
    const T* const got = out.as<T>();
    const T* const xx = inputs_.at("xx").as<T>();
    const T* const yy = inputs_.at("yy").as<T>();
    const T* const xy = inputs_.at("xy").as<T>();
    const auto check_elements = [&](std::int64_t begin, std::int64_t end, Verdict& verdict) {
      for (std::int64_t i = begin; i < end; ++i) {
        if (std::isfinite(xx[i]) && std::isfinite(yy[i]) && std::isfinite(xy[i])) {
          const Truth truth = truth_of<T>(xx[i], yy[i], xy[i]);
          if (verdict.admits(std::abs(got[i] - truth.value), truth.allowed, tolerance)) continue;
          verdict.count_wrong("out", out, i,
                              [&] { return within_text(truth.value, tolerance * truth.allowed); });
        } else if (std::isfinite(got[i])) {
          verdict.count_broken("out", out, i, [] { return "NaN or infinity, like its input"; });
        }
      }
    };
    return check_blocks(out.size(), kLightBlock, check_elements);
  }

 private:
  Arrays inputs_;
};

}  // namespace

std::unique_ptr<Reference> make_reference(const Arrays& inputs) {
  return with_float_type(inputs.at("xx").dtype, [&]<class T>() -> std::unique_ptr<Reference> {
    return std::make_unique<Eigenvalues<T>>(inputs);
  });
}

}  // namespace bench::elementwise
