#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "harness/measure/prepared_case.hpp"
#include "harness/measure/worker.hpp"

namespace bench {

/// One implementation under one tool of compute-sanitizer. Its worker serves case after case, and
/// is replaced after a report, which may have ruined its CUDA context.
class Sanitizer {
 public:
  /// `tool` is "memcheck" or "racecheck".
  Sanitizer(std::string tool, const Implementation& implementation);
  Sanitizer(const Sanitizer&) = delete;
  Sanitizer& operator=(const Sanitizer&) = delete;
  ~Sanitizer();

  /// Makes one call. Throws Failure with the tool's first report, or Unavailable.
  void run(const PreparedCase& prepared);

  /// Ends the worker. Throws Failure for whatever the tool kept until then.
  void finish();

 private:
  void start(const Settings& settings);
  /// Empty if the log holds nothing but its heading and summary.
  std::string first_report() const;
  void require_clean_log();

  std::string tool_;
  const Implementation& implementation_;
  std::filesystem::path log_;
  std::unique_ptr<Worker> worker_;
};

}  // namespace bench
