#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/array.hpp"
#include "harness/core/params.hpp"
#include "harness/core/verdict.hpp"

namespace bench {

struct WorkloadInfo {
  std::string name;
  /// One line, for `bench list`.
  std::string summary;
  std::vector<ParamSpec> params;
  /// The names that `--input` takes.
  std::vector<std::string> inputs;
  /// False where values are only moved, so that `--precision` means nothing.
  bool has_precision = true;
  /// For a workload that a config defines: that file, and each FILE or FILE:MEMBER of its arrays.
  std::vector<std::string> sources;

  bool is_own() const { return !sources.empty(); }
};

/// What the user asked of a workload.
struct Request {
  Params params;
  /// f32 or f64; empty where the workload has no precision.
  std::optional<DType> precision;
  /// The user's own arrays, in the types of their files.
  Arrays given;
  /// The parameters that the user set by name, as against defaults and presets.
  std::vector<std::string> chosen;
};

/// The size of a case, known before any data is made. An upper bound where data decides it.
struct Footprint {
  double input_bytes = 0;
  double output_bytes = 0;
};

/// The least work that the answer takes, whatever the implementation really does.
struct Cost {
  /// Each input byte that matters read once, and each output byte written once.
  double bytes = 0;
  /// Floating-point operations of the plain algorithm; 0 where there are none to speak of.
  double flops = 0;
};

/// How many rows a reference computes.
enum class Coverage {
  /// A seeded sample worth a fraction of a second, for the call on varied data.
  brief,
  /// All rows, or a seeded sample where all would take more than a few seconds.
  normal,
  full,
};

/// The true answer for one set of inputs. Made once, it judges every implementation.
class Reference {
 public:
  virtual ~Reference() = default;
  /// Safe on any bytes: an index in the outputs is never trusted.
  virtual Verdict check(const Arrays& outputs, double tolerance) const = 0;
};

/// A computation: its inputs, its outputs and when they are right. The harness calls these in
/// the order below, in the driver. Whatever is refused throws UsageError.
class Workload {
 public:
  virtual ~Workload() = default;

  virtual const WorkloadInfo& info() const = 0;

  /// Sets the parameters that follow from the given arrays, drops those that they make
  /// meaningless, and refuses what shapes and parameters alone rule out. Quick at any size.
  virtual Footprint plan(Request& request) const = 0;

  /// Converts the given arrays, generates the others, and refuses bad values.
  virtual Arrays make_inputs(const Request& request) const = 0;

  virtual ArraySpecs output_specs(const Params& params, const Arrays& inputs) const = 0;

  virtual Cost cost(const Params& params, const Arrays& inputs,
                    const ArraySpecs& outputs) const = 0;

  virtual std::unique_ptr<Reference> make_reference(const Params& params, const Arrays& inputs,
                                                    Coverage coverage) const = 0;

  /// Replacements for some of the inputs, of the same types and shapes and with the same output
  /// shapes, for which a remembered answer is wrong. Empty where no other answer is known.
  virtual Arrays vary(const Params& params, const Arrays& inputs) const = 0;

  /// Small cases on which implementations tend to fail, as changes to `defaults`. Unless
  /// overridden, the size parameters take values around the edges of common tiles.
  virtual std::vector<Params> awkward_cases(const Params& defaults) const;
  /// One more, drawn with `seed`. The workload may yet refuse it.
  virtual Params random_case(const Params& defaults, std::uint64_t seed) const;
};

}  // namespace bench
