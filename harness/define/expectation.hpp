// One output's right values, and how an implementation's are held to them.
#pragma once

#include <optional>
#include <string>

#include "harness/core/verdict.hpp"
#include "harness/define/tolerance.hpp"

namespace bench {

/// f64 for a real float, c128 for a complex one, and any other type itself.
DType widest(DType dtype);

/// `values` at the start of an array of `spec`, in its type; zeros follow.
Array padded(const Array& values, const ArraySpec& spec);

class Expectation {
 public:
  /// `exact` holds only the part that is judged.
  Expectation(std::string name, const ArraySpec& spec, const Array& exact);

  /// The best that an implementation can give.
  const Array& rounded() const { return rounded_; }
  /// Empty unless the output is a float, real or complex.
  const std::optional<Truth>& truth() const { return truth_; }

  /// The caller fills in what it finds out.
  Evidence evidence;
  /// For an integer output: what the reference gives in the working precision, which may round to
  /// the other side of a threshold. Each of its elements is right too.
  std::optional<Array> alternative;

  /// Each value within `tolerance` * (absolute + relative * |expected|).
  Verdict check_stated(const Array& output, double absolute, double relative,
                       double tolerance) const;
  /// By `evidence`, with `slack` times the room. Exact for integers.
  Verdict check_derived(const Array& output, double slack, double tolerance) const;

 private:
  template <class Allowed>
  Verdict check_floats(const Array& output, const Allowed& allowed_at, double tolerance) const;
  Verdict check_integers(const Array& output, double absolute, double relative,
                         double tolerance) const;

  std::string name_;
  Array exact_;
  Array rounded_;
  std::optional<Truth> truth_;
};

}  // namespace bench
