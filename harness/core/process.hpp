#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "harness/core/named.hpp"

namespace bench {

/// A child process, started without a shell. It leads a process group of its own, which is killed
/// when this object goes, when the driver is interrupted, and (the leader) if the driver dies.
class Process {
 public:
  struct Wiring {
    /// Our descriptors that become its standard output, standard error and descriptor 3.
    int output = 2;
    int errors = 2;
    std::optional<int> third;
    /// Added to our environment.
    Named<std::string> environment;
    /// An interrupt is passed on to it first, and it gets a moment to tidy up, as make does by
    /// deleting a half-written target. For one process at a time.
    bool tidies_up = false;
  };

  /// Throws Unavailable if the program cannot be started.
  Process(const std::vector<std::string>& command, const Wiring& wiring);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  void signal(int number) const;

  /// The exit code, or 128 plus the signal that ended it. Empty if it still runs after `limit_s`.
  std::optional<int> wait(double limit_s);

 private:
  pid_t id_ = 0;
};

/// A new folder under $TMPDIR. It goes with this object, or when the driver is interrupted. There
/// can be one at a time.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// "exited with code 3", "was killed by signal 11 (Segmentation fault)".
std::string exit_text(int exit_code);

struct ProgramOutput {
  int exit_code = 0;
  /// Standard output and standard error together.
  std::string text;
};

/// Runs a program to its end, or kills it after `limit_s`. Throws Unavailable if it cannot be
/// started.
ProgramOutput run_program(const std::vector<std::string>& command,
                          std::optional<double> limit_s = std::nullopt);

}  // namespace bench
