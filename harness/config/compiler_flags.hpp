#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "frameworks/plugin/launch.hpp"
#include "harness/config/json_node.hpp"
#include "harness/config/knobs.hpp"

namespace bench {

/// What the user adds to bench's own flags. Each is a line of words, in which double quotes keep
/// spaces. Flags from several places are joined, and compilers let the later one win.
struct CompilerFlags {
  std::string compiler;
  std::string nvcc;
  /// A plug-in is loaded as the first of these variants that compiles.
  KnobSpace knobs;
  /// Set if the file is a bare kernel, and no plug-in.
  std::shared_ptr<const KernelLaunch> launch;

  /// The two lines, as options of the command line.
  std::vector<std::string> words() const;

  CompilerFlags operator+(const CompilerFlags& later) const;
  bool operator==(const CompilerFlags&) const = default;
};

/// "compiler-flags", "nvcc-flags", "knob" and "where".
std::vector<std::string> flag_keys();

/// Those members of an object. Relative paths in them start at the config's folder.
CompilerFlags read_flags(const JsonNode& object);

/// Takes an absolute path.
using MovePath = std::function<std::filesystem::path(const std::filesystem::path&)>;

/// Relative paths start at the working directory.
CompilerFlags with_paths_moved(CompilerFlags flags, const MovePath& move);

}  // namespace bench
