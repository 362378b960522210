#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/cache.hpp"
#include "harness/core/error.hpp"
#include "harness/core/implementation.hpp"
#include "harness/core/workload.hpp"

namespace bench {

/// How a case is measured. None of it changes the right answer.
struct Settings {
  int threads = 1;
  /// Which GPU.
  int device = 0;
  /// For one call.
  double timeout_s = 300;
  /// Exactly this many samples.
  std::optional<int> repeat;
  /// For one result or one verdict. Empty is the command's default; 0 also leaves out warming up.
  std::optional<double> budget_s;
  /// Empty is a limit only where the device has a watchdog; 0 is none.
  std::optional<double> max_launch_ms;
  /// Empty is what is usual for each device.
  std::optional<Cache> cache;
  Coverage coverage = Coverage::normal;
  /// The change that the gate acts on, as a fraction.
  double threshold = 0.03;
  std::optional<std::filesystem::path> save_inputs;
  std::optional<std::filesystem::path> save_outputs;

  /// Empty if `cache` changes nothing for this kind of device.
  std::optional<Cache> unusual_cache(std::string_view kind) const {
    return cache == usual_cache(kind) ? std::nullopt : cache;
  }
};

/// An implementation's place in a case.
struct Entrant {
  /// What it means if the implementation cannot run.
  enum class Demand {
    /// The user named it: exit 3.
    asked,
    /// It is reported, and that is all.
    by_default,
    /// It came with `peers`: if it is unavailable it is left out.
    if_available,
  };

  const Implementation* implementation = nullptr;
  Demand demand = Demand::asked;
  double tolerance = 1;
  /// The options that select it again: `--impl NAME`, or `--plugin FILE`.
  std::vector<std::string> words;
};

/// One workload at one set of parameters, planned but without generated data.
struct Case {
  const Workload* workload = nullptr;
  std::string preset;
  /// By a suite or the command line, as against a default.
  bool preset_was_asked = false;
  bool precision_was_asked = false;
  /// After Workload::plan.
  Request request;
  Footprint footprint;
  /// What `--input` said.
  Named<std::string> input_sources;
  /// The source of each given array. One file may give several.
  Named<std::string> given_from;
  /// The user's workload configs that shaped it.
  std::vector<std::string> config_files;
  /// Which version of a user's workload it is; see definition_facts.
  Facts definition;
  Settings settings;
  /// By implementation; under "" for all the others.
  Named<double> tolerances;
  std::vector<Entrant> entrants;
};

/// Runs a step of the case's workload. If that refuses a given array, the message gains its file.
template <class Step>
auto naming_files(const Case& which, const Step& step) {
  try {
    return step();
  } catch (const BadInput& refusal) {
    const std::string* const source = which.given_from.find(refusal.input);
    if (source == nullptr) throw;
    throw UsageError(*source + ": " + refusal.what());
  }
}

double tolerance_of(const Named<double>& tolerances, const Implementation& implementation);

/// The words after `bench COMMAND` that select this case and entrant alone.
std::vector<std::string> words_to_repeat(const Case& which, const Entrant& entrant);

/// "knn S, k=3": the workload, the preset and what the user changed.
std::string title_of(const Case& which);

}  // namespace bench
