// What a workload is, apart from its code. Built-in, JSON and Python workloads all state this.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/core/array.hpp"
#include "harness/core/formula.hpp"
#include "harness/core/params.hpp"

namespace bench {

/// An array that is changed in place is both an input and an output.
enum class Role { in, out, in_place };

/// The type of an array that follows `--precision`.
inline constexpr std::optional<DType> kFloat;

struct ArrayDeclaration {
  Role role = Role::in;
  std::optional<DType> type;
  std::vector<Formula> shape;
  /// For an output whose first axis is only a capacity: the output that says how much is filled.
  std::string length;

  bool is_input() const { return role != Role::out; }
  bool is_output() const { return role != Role::in; }

  /// Both throw UsageError for an extent that is negative or not whole.
  ArraySpec spec(const Params& params, DType precision) const;
  /// A double, so that an absurd size is still a figure to show.
  double bytes(const Params& params, DType precision) const;
};

using ArrayDeclarations = Named<ArrayDeclaration>;

struct WorkloadInfo {
  std::string name;
  /// One line, for `bench list`.
  std::string summary;
  std::vector<ParamSpec> params;
  /// Where the case decides which arrays there are, see Workload::arrays.
  ArrayDeclarations arrays;
  /// The least work of a call; see Cost. The defaults are every array once, and no operations.
  std::optional<Formula> bytes;
  std::optional<Formula> flops;
  /// The names that `--input` takes. Workload adds those of `arrays`.
  std::vector<std::string> inputs;
  /// Whether any input follows `--precision`. Workload sets it.
  bool has_precision = false;
  /// For a user's own workload: its file, and each FILE or FILE:MEMBER of its arrays.
  std::vector<std::string> sources;
  /// True where the right answer is a file, so that no other inputs can be judged.
  bool has_fixed_answer = false;
  /// Whether Python defines it, by a script or another suite's problem, and not a config of ours.
  bool is_python = false;

  bool is_own() const { return !sources.empty(); }
};

/// The type of the first input that follows `--precision`; f32 if there is none.
DType precision_of(const ArrayDeclarations& arrays, const Arrays& inputs);

/// The outputs, with each that has a length cut to it, or to its capacity if that is less.
Arrays filled_parts(const ArrayDeclarations& arrays, const Arrays& outputs);

/// `params`, with the `u` and `float_bytes` of a float type, as formulas see them.
Params with_constants(Params params, DType precision);

/// Throws UsageError unless `name` can stand for a workload, an array or an implementation in
/// commands, files and templates.
void require_plain_name(const std::string& name);

}  // namespace bench
