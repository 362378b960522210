#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "apps/bench/command.hpp"
#include "apps/bench/extensions.hpp"
#include "harness/config/catalog.hpp"
#include "harness/core/case.hpp"

namespace bench {

/// The workloads and options that select and shape cases, the same in every command.
struct CaseOptions {
  std::vector<std::string> workloads;
  std::vector<std::string> configs;
  std::optional<std::string> shard;
  Selection selection;
  Toolchain toolchain;
  /// If set, a file in a folder that cannot be loaded is left out, and this is told why.
  std::function<void(const std::filesystem::path&, const std::exception&)> on_broken_file;

  /// Declares all but the case options named in `without`, such as "threshold".
  void declare(Options& options, const std::vector<std::string>& without);

  /// Loads configs, plug-ins and peers on first use. From then on `workloads` holds only names,
  /// and the files that were among them are in `configs`.
  Catalog& catalog();
  /// Of every shard. Throws UsageError.
  std::vector<Case> all_cases();
  /// The part that `--shard` asks for.
  std::vector<Case> share_of(std::vector<Case> all) const;
  std::vector<Case> cases() { return share_of(all_cases()); }

 private:
  void load_workloads(const std::string& argument);

  std::optional<Catalog> catalog_;
};

}  // namespace bench
