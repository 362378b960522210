#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// Bad usage, config, input or database (exit 2). The message names the cause and the way out.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A workload refuses one of its inputs, and does not know which file that came from.
struct BadInput : UsageError {
  BadInput(std::string_view name, const std::string& problem)
      : UsageError("input '" + std::string(name) + "' " + problem), input(name) {}

  std::string input;
};

/// An implementation cannot take these parameters, or this much memory.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An implementation cannot run on this machine.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// "unknown workload 'kn'; did you mean 'knn'? Known: cosine, knn".
UsageError unknown_name(std::string_view kind, std::string_view name,
                        const std::vector<std::string>& known);

/// Throws std::system_error for the current errno.
[[noreturn]] void throw_errno(const std::string& doing);

}  // namespace bench
