#pragma once

#include <memory>

#include "apps/bench/command.hpp"

namespace bench {

/// The command that was asked for, with its options set. Null if help or the version was asked
/// for, and has been printed. Throws UsageError.
std::unique_ptr<Command> parse_command_line(int argc, char** argv);

}  // namespace bench
