#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/bench/case_options.hpp"
#include "apps/bench/command.hpp"
#include "harness/core/case.hpp"
#include "harness/store/database.hpp"

namespace bench {

/// The options that say where a run's outcome goes.
struct RecordingOptions {
  std::string database;
  std::optional<std::string> label;
  std::vector<std::string> reports;
  bool json = false;

  void declare(Options& options);
  /// Throws UsageError now for a report that could not be written later, or would replace a file
  /// that any shard reads.
  void check_reports(const std::vector<Case>& all_cases,
                     const std::vector<std::string>& configs) const;
};

/// A run that is being stored, piece by piece, so that whatever ends it loses nothing finished.
class Recording {
 public:
  /// Throws UsageError now for a database that could not be written later.
  Recording(const RecordingOptions& options, const std::vector<Case>& cases,
            const CaseOptions& selected_by);
  /// `run` lacks only its label.
  Recording(const RecordingOptions& options, Run run);

  const Run& run() const { return run_; }
  const std::vector<Ceilings>& ceilings() const { return ceilings_; }

  void add(const Result& result);
  void add(const Comparison& comparison);
  /// In place of the latest result with the same knobs.
  void revise(const Result& variant);

  std::vector<Result> interrupted_variants() const { return database_.interrupted_variants(run_); }

  /// Writes the reports, and prints the JSON document or where the run is stored.
  void finish();

 private:
  RecordingOptions options_;
  Database database_;
  std::vector<Ceilings> ceilings_;
  Run run_;
};

}  // namespace bench
