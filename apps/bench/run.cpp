#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "apps/bench/case_options.hpp"
#include "apps/bench/command.hpp"
#include "apps/bench/exit.hpp"
#include "apps/bench/recording.hpp"
#include "harness/run/run.hpp"
#include "reports/terminal.hpp"

namespace bench {
namespace {

class RunCommand final : public Command {
 public:
  void declare(Options& options) override {
    cases_.declare(options, {"threshold"});
    output_.declare(options);
  }

  Exit run() override {
    std::vector<Case> cases = cases_.all_cases();
    output_.check_reports(cases, cases_.configs);
    cases = cases_.share_of(std::move(cases));
    Recording recording(output_, cases, cases_);
    until_refused(recording.run().results, exit_, [&] { run_cases(cases, listener(recording)); });
    if (!output_.json) std::cout << summary_tables(recording.run().results, stdout_takes_colour());
    recording.finish();

    const auto ran = [](const Result& result) {
      return result.status == Status::ok || is_failure(result.status);
    };
    if (std::ranges::any_of(recording.run().results, ran)) return exit_;
    std::cerr << (cases.empty() ? "bench: this shard has no case\n" : "bench: nothing could run\n");
    return worse(exit_, Exit::could_not_run);
  }

 private:
  RunListener listener(Recording& recording) {
    const auto on_result = [&](const Result& result, const Entrant& entrant) {
      recording.add(result);
      note(result, entrant.demand);
    };
    const auto on_case = [&](std::span<const Result> results) {
      if (output_.json) return;
      std::cout << case_table(results, recording.run().machine, recording.ceilings(),
                              stdout_takes_colour())
                << '\n'
                << std::flush;
    };
    const auto on_absent_peer = [](const Result& peer) {
      std::cerr << fmt::format("bench: left out {}: {}\n", peer.impl, peer.message);
    };
    return {on_result, on_case, on_absent_peer};
  }

  void note(const Result& result, Entrant::Demand demand) {
    const Exit exit = exit_for(result.status, demand);
    exit_ = worse(exit_, exit);
    // Without the table, this is all that a person would see of the cause.
    if (output_.json && exit != Exit::ok) {
      std::cerr << fmt::format("bench: {} {}: {}: {}\n", result.workload, result.impl,
                               to_string(result.status), result.message);
    }
  }

  CaseOptions cases_;
  RecordingOptions output_;
  Exit exit_ = Exit::ok;
};

const CommandRegistration<RunCommand> kRun(
    "run", "Check, time, store and print",
    {"bench run knn --impl cuda --preset M",
     "bench run cosine --impl openmp,peers --sweep dim=128,512",
     "bench run knn --input train=a.npy --input queries=b.npy --set k=3",
     "bench run --plugin mine.cu --impl cuda-fused --report report.html"});

}  // namespace
}  // namespace bench
