#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/config/build_options.hpp"
#include "harness/config/json_node.hpp"
#include "harness/core/cache.hpp"
#include "harness/core/workload.hpp"

namespace bench {

/// What one source (a config, a preset, a suite's case, the command line) says about cases.
/// Empty means that it says nothing.
struct Selection {
  std::vector<std::string> impls;
  std::vector<std::string> plugins;
  /// Plug-ins of overridden sources. They run only if `impls` names them.
  std::vector<std::string> known_plugins;
  /// One name, or several between commas.
  std::optional<std::string> preset;
  /// Several are a sweep.
  std::vector<DType> precisions;
  /// From configs and their presets, and from a suite's case or `--knob`. Later sources add to
  /// these.
  BuildOptions flags;
  BuildOptions case_flags;
  /// One value from `set`, or several from `sweep`. `threads` is here too.
  Named<std::vector<std::string>> values;
  Named<std::string> inputs;
  /// By implementation; under "" for all the others.
  Named<double> tolerances;
  std::optional<int> repeat;
  std::optional<int> device;
  std::optional<double> timeout_s;
  std::optional<double> budget_s;
  std::optional<double> max_launch_ms;
  std::optional<double> threshold;
  std::optional<Cache> cache;
  std::optional<Coverage> coverage;
  std::optional<std::filesystem::path> save_inputs;
  std::optional<std::filesystem::path> save_outputs;

  /// Takes over all that `later` says.
  void override_with(const Selection& later);
};

/// An option that selects or shapes cases. It is `--NAME` on the command line and "NAME" in a
/// config, and means the same in both.
struct CaseOption {
  /// How a config writes it.
  enum class Form {
    word,
    /// One word or a list.
    words,
    /// The same, which stands for the words between commas.
    list,
    file,
    files,
    /// An object, of which each member is a KEY=VALUE.
    pairs,
    file_pairs,
    list_pairs,
    word_or_pairs,
  };

  std::string name;
  std::string placeholder;
  std::string help;
  Form form;
  /// Throws UsageError.
  void (*apply)(Selection&, const std::string& text);
};

std::span<const CaseOption> case_options();

/// Takes what follows `--knob`: NAME=A,B,C. Throws UsageError.
void add_knob(KnobSpace& space, const std::string& text);

/// Reads the case options among an object's members. Refuses any key but those and `other_keys`.
Selection read_selection(const JsonNode& object, const std::vector<std::string>& other_keys);

/// A workload may have a parameter of its own that is named "precision", with other values.
bool sweeps_precision(const std::string& name, const std::string& first_value);

/// One value of a workload's parameter, or of `threads`. Throws UsageError.
ParamValue parse_value(const Workload& workload, const std::string& name, const std::string& text);

}  // namespace bench
