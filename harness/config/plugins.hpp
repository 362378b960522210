// The plug-ins that one command has loaded.
#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/config/build_options.hpp"
#include "harness/core/implementation.hpp"

namespace bench {

/// FILE, or FILE:KERNEL for one of its named kernels or Python functions.
struct PluginSource {
  std::filesystem::path file;
  std::optional<std::string> kernel;

  static PluginSource parse(const std::string& text);
};

/// By the file's extension alone.
bool is_plugin_source(const std::string& text);

/// The fact of an implementation's build that names its kernel.
inline constexpr const char* kKernelFact = "kernel";
/// Empty for the only kernel of a file.
std::string kernel_of(const Implementation& plugin);

/// Throws UsageError if `source` gave several.
const Implementation& only_kernel(const std::vector<Implementation>& kernels,
                                  const std::string& source);

/// For a kernel, or an implementation in a config. Throws UsageError.
void require_impl_name(const std::string& name);

/// A plug-in that names no workload is for whichever is being run.
bool implements(const Implementation& plugin, const std::string& workload);

/// Gives an implementation for each kernel of a source. Throws UsageError or Unavailable.
using LoadPlugin =
    std::function<std::vector<Implementation>(const std::string& source, const BuildOptions&)>;

/// Loads each source once for each set of flags. What it hands out stays valid.
class Plugins {
 public:
  /// One variant of an implementation with knobs, and what it takes to build the others.
  struct Tunable {
    Implementation loaded;
    std::string source;
    BuildOptions flags;
  };

  /// A source may need the command line's `knobs` to compile at all.
  explicit Plugins(LoadPlugin load, KnobSpace knobs = {})
      : load_(std::move(load)), asked_{.knobs = std::move(knobs)} {}

  /// Without registering them. `flags` matter only if the source has never been loaded.
  const std::vector<Implementation>& kernels_in(const std::string& source,
                                                const BuildOptions& flags);

  /// What a plug-in was loaded from.
  struct Making {
    std::filesystem::path file;
    BuildOptions flags;

    bool operator==(const Making&) const = default;
  };
  std::optional<Making> making_of(const Implementation& built) const;

  /// Registers those kernels, if they implement `workload`.
  std::vector<const Implementation*> add(const std::string& source, const std::string& workload,
                                         const BuildOptions& flags);

  /// Registers a config's "implementations", which run by default, as built-ins do.
  void add_members(const JsonNode& config, const std::string& workload,
                   const BuildOptions& of_case);

  /// A registered implementation as one case wants it compiled. The flags of its own entry in a
  /// config come between those of the configs and those of the case.
  const Implementation* built_with(const Implementation* registered, const BuildOptions& of_configs,
                                   const BuildOptions& of_case);

  /// For what `built_with` gave. Null if it has no knobs.
  const Tunable* tunable(const Implementation* built) const;

 private:
  struct Loaded {
    std::string key;
    BuildOptions flags;
    std::vector<Implementation> kernels;
  };
  /// How a registered implementation is made.
  struct Recipe {
    const Implementation* registered;
    std::string source;
    BuildOptions own_flags;
    std::string key;
  };

  const std::vector<Implementation>& load(const std::string& source, const BuildOptions& flags);
  const std::vector<Implementation>& load_member(const std::string& source, const BuildOptions& own,
                                                 BuildOptions of_case);
  void add_member(const std::string& name, const JsonNode& entry, const std::string& workload,
                  const BuildOptions& of_config, const BuildOptions& of_case);
  const Implementation& enrol(const Implementation& kernel, const std::string& source,
                              const BuildOptions& own_flags);

  LoadPlugin load_;
  BuildOptions asked_;
  std::deque<Loaded> loaded_;
  std::vector<Recipe> recipes_;
  std::deque<Tunable> variants_;
};

}  // namespace bench
