#include "apps/bench/recording.hpp"

#include <fmt/core.h>

#include <iostream>

#include "harness/config/overwrites.hpp"
#include "harness/core/error.hpp"
#include "harness/measure/machine.hpp"
#include "reports/formats.hpp"
#include "reports/json.hpp"
#include "reports/run_text.hpp"

namespace bench {

void RecordingOptions::declare(Options& options) {
  options.database(database);
  options.text("--label", "TEXT", label, "A name for this run");
  options.texts("--report", "FILE", reports, "Also write a report, in its extension's format");
  options.json(json);
}

void RecordingOptions::check_reports(const std::vector<Case>& all_cases,
                                     const std::vector<std::string>& configs) const {
  if (reports.empty()) return;
  std::vector<std::filesystem::path> read = files_read_by(all_cases);
  read.insert(read.end(), configs.begin(), configs.end());
  for (const std::string& file : reports) {
    check_report_file(file);
    require_not_among(read, file, "--report");
    // By name, since the database may not exist yet.
    if (std::filesystem::weakly_canonical(file) == std::filesystem::weakly_canonical(database)) {
      throw UsageError("--report " + file + " would overwrite the database");
    }
  }
}

Recording::Recording(const RecordingOptions& options, const std::vector<Case>& cases,
                     const CaseOptions& selected_by)
    : Recording(options, [&] {
        Run run = describe_run(cases, command_line());
        run.shard = selected_by.shard;
        return run;
      }()) {}

Recording::Recording(const RecordingOptions& options, Run run)
    : options_(options),
      database_(options.database, Database::Access::write),
      ceilings_(database_.ceilings()),
      run_(std::move(run)) {
  run_.label = options.label;
  database_.begin_run(run_);
}

void Recording::add(const Result& result) {
  database_.add_result(run_, result);
  run_.results.push_back(result);
}

void Recording::add(const Comparison& comparison) {
  database_.add_comparison(run_, comparison);
  run_.comparisons.push_back(comparison);
}

void Recording::revise(const Result& variant) {
  std::size_t position = run_.results.size() - 1;
  while (run_.results.at(position).knobs != variant.knobs) --position;
  database_.replace_result(run_, position, variant);
  run_.results[position] = variant;
}

void Recording::finish() {
  database_.finish_run(run_);
  if (options_.json) {
    std::cout << run_json(run_, ceilings_);
  } else {
    std::cout << fmt::format("{}. Stored as run {} in {}.\n", run_tally({&run_, 1}), run_.id,
                             options_.database);
  }
  for (const std::string& file : options_.reports) write_report_file(file, database_, {run_});
}

}  // namespace bench
