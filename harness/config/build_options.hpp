#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "frameworks/plugin/launch.hpp"
#include "harness/config/json_node.hpp"
#include "harness/config/knobs.hpp"

namespace bench {

/// The user's say in how a file becomes an implementation. Those from several places add up.
struct BuildOptions {
  /// Lines of words that follow bench's own flags, in which double quotes keep spaces. Compilers
  /// let the later of two flags win.
  std::string compiler;
  std::string nvcc;
  /// A plug-in is loaded as the first of these variants that compiles.
  KnobSpace knobs;
  /// Set if the file is a bare kernel, and no plug-in.
  std::shared_ptr<const KernelLaunch> launch;

  /// The two lines, as options of the command line.
  std::vector<std::string> words() const;

  BuildOptions operator+(const BuildOptions& later) const;
  bool operator==(const BuildOptions&) const = default;
};

/// "compiler-flags", "nvcc-flags", "knob" and "where".
std::vector<std::string> flag_keys();

/// Those members of an object. Relative paths in them start at the config's folder.
BuildOptions read_flags(const JsonNode& object);

/// Takes an absolute path.
using MovePath = std::function<std::filesystem::path(const std::filesystem::path&)>;

/// Relative paths start at the working directory.
BuildOptions with_paths_moved(BuildOptions flags, const MovePath& move);

}  // namespace bench
