// A user's own workload, as its config states it. For a Python workload, bench writes that config.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/config/json_node.hpp"
#include "harness/core/declaration.hpp"

namespace bench {

struct Distribution {
  enum class Kind { uniform, normal };

  Kind kind;
  /// The low and high ends, or the mean and the standard deviation.
  Formula first;
  Formula second;
};

/// How far an output may be from the right answer.
struct Tolerance {
  /// "auto": bench works it out.
  bool is_derived = false;
  /// Otherwise absolute + relative * |expected|.
  Formula absolute = "0";
  Formula relative = "0";
};

struct Definition {
  JsonNode source;
  WorkloadInfo info;
  /// The top-level "set".
  Params defaults;
  /// The parameters that shapes use, each with the least value that the config gives it.
  Named<std::int64_t> sizes;
  /// Each holds only the arrays that have one. A file is FILE or FILE:MEMBER.
  Named<Distribution> distributions;
  Named<std::string> input_files;
  Named<std::string> expected_files;
  Named<Tolerance> tolerances;
  /// A plug-in.
  std::optional<std::filesystem::path> reference;
};

/// Beside the keys that every workload's config has.
std::vector<std::string> definition_keys();

/// Throws UsageError.
Definition read_definition(const JsonNode& config);

}  // namespace bench
