#include "harness/core/case.hpp"

#include "harness/core/text.hpp"

namespace bench {
namespace {

std::vector<std::string> chosen_assignments(const Request& request) {
  std::vector<std::string> assignments;
  for (const std::string& name : request.chosen) {
    if (const ParamValue* value = request.params.find(name)) {
      assignments.push_back(name + "=" + to_string(*value));
    }
  }
  return assignments;
}

}  // namespace

double tolerance_of(const Named<double>& tolerances, const Implementation& implementation) {
  const double* factor = tolerances.find(implementation.name);
  // FILE stands for each FILE:KERNEL.
  if (factor == nullptr) factor = tolerances.find(split(implementation.name, ':').front());
  if (factor == nullptr) factor = tolerances.find("");
  return factor != nullptr ? *factor : 1;
}

std::vector<std::string> words_to_repeat(const Case& which, const Entrant& entrant) {
  std::vector<std::string> words{which.workload->info().name};
  const auto add = [&](const char* option, const std::string& value) {
    words.insert(words.end(), {option, value});
  };
  for (const std::string& file : which.config_files) add("--config", file);
  words.insert(words.end(), entrant.words.begin(), entrant.words.end());
  add("--preset", which.preset);
  if (which.request.precision) add("--precision", to_string(*which.request.precision));
  for (const std::string& assignment : chosen_assignments(which.request)) add("--set", assignment);
  for (const auto& [name, source] : which.input_sources) add("--input", join({name, source}, "="));
  if (!which.request.values.empty()) add("--values", which.request.values);
  if (entrant.tolerance != 1) add("--tolerance", exact_text(entrant.tolerance));

  const Settings& settings = which.settings;
  if (entrant.implementation->device == "cpu") {
    add("--threads", std::to_string(settings.threads));
  } else {
    if (settings.device != 0) add("--device", std::to_string(settings.device));
    if (settings.max_launch_ms) add("--max-launch-ms", exact_text(*settings.max_launch_ms));
  }
  if (const auto cache = settings.unusual_cache(entrant.implementation->device)) {
    add("--cache", name_of(*cache));
  }
  if (settings.timeout_s != Settings{}.timeout_s) add("--timeout", exact_text(settings.timeout_s));
  if (settings.coverage == Coverage::full) add("--check", "full");
  return words;
}

std::string title_of(const Case& which) {
  std::vector<std::string> parts = chosen_assignments(which.request);
  parts.insert(parts.begin(), which.workload->info().name + " " + which.preset);
  return join(parts, ", ");
}

}  // namespace bench
