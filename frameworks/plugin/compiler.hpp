#pragma once

#include <filesystem>
#include <string>

#include "harness/core/named.hpp"

namespace bench {

/// The user's say in compiling. Each is a list of words, in which double quotes keep spaces.
struct CompilerChoice {
  /// Empty is $CC, $CXX or $CUDACXX by language, and else cc, c++ or nvcc.
  std::string program;
  /// These follow bench's own flags, and so override them.
  std::string flags;
};

struct CompiledPlugin {
  std::filesystem::path library;
  /// compiler, flags, source_hash.
  Facts build;
};

/// Builds a .c, .cpp or .cu file, or finds it in the cache, where it is filed under the contents
/// of every file that it includes, the compiler, the flags and the processor. CUDA is compiled for
/// GPU number `device`, or without one for nvcc's default. Throws Unavailable without a compiler,
/// and UsageError with the compiler's own words.
CompiledPlugin compile_plugin(const std::filesystem::path& source, const CompilerChoice& choice,
                              int device);

/// Of the compiler for files with the extension of `source`. Throws Unavailable without one.
std::string compiler_version(const std::filesystem::path& source, const CompilerChoice& choice);

}  // namespace bench
