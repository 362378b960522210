// The files that `bench new` writes. It never overwrites one.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/scaffold/plugin_text.hpp"

namespace bench::scaffold {

/// What `--lang` says, else the extension of `output`, else C++. Throws UsageError.
Language choose_language(const std::optional<std::string>& name,
                         const std::optional<std::string>& output);

struct NewPlugin {
  std::filesystem::path file;
  /// False for a user's workload with no file of that language to copy: the computation is missing.
  bool passes = true;
};

/// Without `output`, the file is named after the workload and the language.
NewPlugin write_plugin(const WorkloadInfo& workload, Language language,
                       const std::optional<std::string>& output);

/// A config, its reference and an implementation, in that order.
std::vector<std::string> write_workload(const std::string& name, Language language,
                                        const std::filesystem::path& folder);

}  // namespace bench::scaffold
