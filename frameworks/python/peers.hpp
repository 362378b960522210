#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/core/implementation.hpp"

namespace bench {

/// The command that serves a .py plug-in from the interpreter `python`.
std::vector<std::string> python_worker_command(const std::string& python,
                                               const std::filesystem::path& plugin);

/// The shipped peers, installed or not. Reads their files, and starts no Python.
std::vector<Implementation> shipped_peers(const std::string& python);

}  // namespace bench
