#include "harness/config/overwrites.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/core/error.hpp"
#include "harness/data/array_file.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// The built-in workloads' arrays have distinct names. A user's may have any.
void require_room(std::vector<const WorkloadInfo*>& tenants, const WorkloadInfo& newcomer,
                  const std::string& folder) {
  for (const WorkloadInfo* tenant : tenants) {
    if (tenant == &newcomer) {
      throw UsageError(fmt::format("{} can hold one case of {}, and several are selected", folder,
                                   tenant->name));
    }
    if (tenant->is_own() || newcomer.is_own()) {
      throw UsageError(fmt::format("{} cannot hold the arrays of both {} and {}; select one",
                                   folder, tenant->name, newcomer.name));
    }
  }
  tenants.push_back(&newcomer);
}

void require_not_saved_over(const Case& which, const std::vector<fs::path>& files) {
  const Settings& settings = which.settings;
  if (settings.save_inputs) {
    for (const std::string& input : which.workload->info().inputs) {
      require_not_among(files, *settings.save_inputs / (input + ".npy"), "--save-inputs");
    }
  }
  if (!settings.save_outputs) return;
  // The outputs' names are not known before the inputs are made, so any .npy there is at risk.
  for (const Entrant& entrant : which.entrants) {
    const fs::path folder = *settings.save_outputs / entrant.implementation->name;
    for (const fs::path& file : files) {
      if (file.extension() == ".npy") {
        require_not_among(files, folder / file.filename(), "--save-outputs");
      }
    }
  }
}

}  // namespace

std::vector<fs::path> files_read_by(const std::vector<Case>& cases) {
  std::set<std::string> sources;
  for (const Case& which : cases) {
    for (const auto& [input, source] : which.input_sources) sources.insert(source);
    sources.insert(which.config_files.begin(), which.config_files.end());
    sources.insert(which.workload->info().sources.begin(), which.workload->info().sources.end());
  }
  std::vector<fs::path> files(sources.size());
  std::ranges::transform(sources, files.begin(), file_of);
  return files;
}

void require_not_among(const std::vector<fs::path>& files, const fs::path& target,
                       const std::string& option) {
  for (const fs::path& file : files) {
    if (std::error_code absent; fs::equivalent(target, file, absent)) {
      throw UsageError(
          fmt::format("{} would overwrite {}, which this command reads", option, file.string()));
    }
  }
}

void require_safe_saving(const std::vector<Case>& cases) {
  const auto saves = [](const Settings& its) { return its.save_inputs || its.save_outputs; };
  if (std::ranges::none_of(cases, saves, &Case::settings)) return;
  const std::vector<fs::path> files = files_read_by(cases);
  std::map<std::pair<std::string, fs::path>, std::vector<const WorkloadInfo*>> tenants;
  for (const Case& which : cases) {
    const auto claim = [&](const std::string& option, const std::optional<fs::path>& folder) {
      if (!folder) return;
      require_room(tenants[{option, fs::weakly_canonical(*folder)}], which.workload->info(),
                   option + " " + folder->string());
    };
    claim("--save-inputs", which.settings.save_inputs);
    claim("--save-outputs", which.settings.save_outputs);
    require_not_saved_over(which, files);
  }
}

}  // namespace bench
