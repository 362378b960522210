// A user's own workload, as its config states it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/workload.hpp"
#include "harness/define/formula.hpp"

namespace bench::own {

struct ArrayDefinition {
  JsonNode source;
  /// Empty for "float", which is the case's precision.
  std::optional<DType> type;
  std::vector<Formula> shape;
  /// An input's values, or an output's expected ones. FILE or FILE:MEMBER.
  std::optional<std::string> file;

  /// Throws UsageError for an extent that is negative or not whole.
  ArraySpec spec(const Params& params, DType precision) const;
};

struct Distribution {
  enum class Kind { uniform, normal };

  Kind kind;
  /// The low and high ends, or the mean and the standard deviation.
  Formula first;
  Formula second;
};

struct InputDefinition : ArrayDefinition {
  /// With neither this nor a file, the user gives it with `--input`.
  std::optional<Distribution> distribution;
};

struct OutputDefinition : ArrayDefinition {
  /// The allowed error is absolute + relative * |expected|. Each is 0 if empty.
  std::optional<Formula> absolute;
  std::optional<Formula> relative;
};

struct Definition {
  JsonNode source;
  WorkloadInfo info;
  /// The top-level "set".
  Params defaults;
  /// The parameters that shapes use, each with the least value that the config gives it.
  Named<std::int64_t> sizes;
  Named<InputDefinition> inputs;
  Named<OutputDefinition> outputs;
  /// A plug-in. Without one, each output has a file.
  std::optional<std::filesystem::path> reference;
  std::optional<Formula> bytes;
  std::optional<Formula> flops;
};

/// Beside the keys that every workload's config has.
std::vector<std::string> definition_keys();

/// Throws UsageError.
Definition read_definition(const JsonNode& config);

/// Throws UsageError unless `name` can stand for a workload or an implementation in commands,
/// files and templates.
void require_plain_name(const std::string& name);

/// `params`, with the `u` and `float_bytes` of a float type, as formulas see them.
Params with_constants(Params params, DType precision);

}  // namespace bench::own
