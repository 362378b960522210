// What `-v` and `-vv` write to standard error. spdlog stays behind this header, because it does
// not compile in a .cu file.
#pragma once

#include <string>
#include <string_view>

#include "harness/core/stopwatch.hpp"

namespace bench {

enum class Verbosity {
  quiet,
  /// Compiler commands, workers, and each step's time.
  steps,
  /// Also every message to and from a worker.
  protocol,
};

void set_verbosity(Verbosity verbosity);
bool is_logged(Verbosity verbosity);

void log_line(std::string_view text, Verbosity verbosity = Verbosity::steps);

/// Logs how long a step took, when it goes out of scope.
class LoggedStep {
 public:
  explicit LoggedStep(std::string doing) : doing_(std::move(doing)) {}
  LoggedStep(const LoggedStep&) = delete;
  LoggedStep& operator=(const LoggedStep&) = delete;
  ~LoggedStep();

 private:
  std::string doing_;
  Stopwatch watch_;
};

}  // namespace bench
