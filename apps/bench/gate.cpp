#include <fmt/core.h>

#include <iostream>

#include "apps/bench/case_options.hpp"
#include "apps/bench/command.hpp"
#include "apps/bench/exit.hpp"
#include "apps/bench/recording.hpp"
#include "harness/core/progress.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/core/text.hpp"
#include "harness/gate/baseline.hpp"
#include "harness/gate/self_test.hpp"
#include "reports/self_test.hpp"
#include "reports/terminal.hpp"

namespace bench {
namespace {

Exit exit_for(GateVerdict verdict) {
  if (is_regression(verdict)) return Exit::failure;
  return verdict == GateVerdict::inconclusive ? Exit::inconclusive : Exit::ok;
}

class GateCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.text("--baseline", "FILE", baseline_file_, "Another bench executable, or a plug-in");
    cases_.declare(options, {"repeat", "save-outputs"});
    output_.declare(options);
    options.flag("--self-test", self_test_, "Measure this machine's false alarms and sensitivity");
    options.count("--trials", 1, trials_, "For each line of the self-test. Default: 20");
  }

  Exit run() override {
    if (self_test_ == baseline_file_.has_value()) {
      throw UsageError("give --baseline FILE or --self-test, one of the two");
    }
    if (self_test_ && (output_.label || !output_.reports.empty())) {
      throw UsageError("--self-test stores nothing, so it takes no --label or --report");
    }
    if (self_test_) {
      const std::vector<SelfTestTally> tallies = run_self_test(cases_.cases(), trials_);
      std::cout << (output_.json ? self_test_json(tallies) : self_test_text(tallies));
      return Exit::ok;
    }

    const Baseline baseline(*baseline_file_, cases_.catalog(), cases_.workloads, cases_.selection);
    std::vector<Case> cases;
    if (!baseline.only_orphans()) cases = cases_.all_cases();
    output_.check_reports(cases, cases_.configs);
    // Counted before sharding: the shards of a suite share its chance of a false alarm.
    for (const Case& which : cases) comparisons_ += which.entrants.size();
    cases = cases_.share_of(std::move(cases));

    Recording recording(output_, cases, cases_);
    until_refused(recording.run().comparisons, exit_, [&] {
      for (const Case& which : cases) gate_case(which, baseline, recording);
    });
    if (!cases_.shard || cases_.shard->starts_with("1/")) record_orphans(baseline, recording);

    const std::vector<Comparison>& comparisons = recording.run().comparisons;
    if (!output_.json && !comparisons.empty()) {
      std::cout << gate_table(comparisons, stdout_takes_colour()) << '\n';
    }
    recording.finish();
    for (const Comparison& comparison : comparisons)
      exit_ = worse(exit_, exit_for(comparison.verdict));
    if (!comparisons.empty()) return exit_;
    std::cerr << "bench: nothing could be compared\n";
    return Exit::could_not_run;
  }

 private:
  void gate_case(const Case& which, const Baseline& baseline, Recording& recording) {
    std::optional<PreparedCase> prepared;
    for (const Entrant& entrant : which.entrants) {
      const std::string subject = title_of(which) + ": " + entrant.implementation->name;
      Comparison comparison = blank_comparison(which, entrant);
      comparison.baseline = *baseline_file_;
      comparison.command = command_to_repeat(which, entrant);
      const Stopwatch watch;
      const Outcome outcome = attempt([&] {
        const Progress progress(subject);
        compare(which, prepared, baseline.pairing_for(entrant), rule_for(which, comparisons_),
                comparison);
      });
      comparison.elapsed_s = watch.seconds();
      if (outcome.status == Status::ok) {
        recording.add(comparison);
        continue;
      }
      std::cerr << fmt::format("bench: {} is {} on both sides: {}\n", subject,
                               to_string(outcome.status), outcome.message);
      if (entrant.demand == Entrant::Demand::asked) exit_ = worse(exit_, Exit::could_not_run);
    }
  }

  void record_orphans(const Baseline& baseline, Recording& recording) const {
    for (const Implementation& orphan : baseline.orphans()) {
      recording.add(Comparison{.workload = orphan.workload,
                               .impl = orphan.name,
                               .device = orphan.device,
                               .baseline = *baseline_file_,
                               .verdict = GateVerdict::removed,
                               .message = "candidate: it has no such workload",
                               .command = recording.run().command});
    }
  }

  std::string command_to_repeat(const Case& which, const Entrant& entrant) const {
    std::vector<std::string> words = words_to_repeat(which, entrant);
    words.insert(words.begin(), {"bench", "gate"});
    words.insert(words.end(), {"--baseline", *baseline_file_, "--threshold",
                               fmt::format("{:g}%", 100 * which.settings.threshold)});
    return shell_line(words);
  }

  CaseOptions cases_;
  RecordingOptions output_;
  std::optional<std::string> baseline_file_;
  bool self_test_ = false;
  std::int64_t trials_ = 20;
  std::size_t comparisons_ = 0;
  Exit exit_ = Exit::ok;
};

const CommandRegistration<GateCommand> kGate(
    "gate", "Measure a baseline and a candidate together; a verdict for CI",
    {"bench gate --baseline ../main/build/bin/bench --report gate.md",
     "bench gate --plugin new/mine.cu --baseline old/mine.cu --threshold 5%",
     "bench gate knn --impl openmp --self-test"});

}  // namespace
}  // namespace bench
