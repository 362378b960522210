#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <set>

#include "apps/bench/case_options.hpp"
#include "apps/bench/command.hpp"
#include "apps/bench/exit.hpp"
#include "apps/bench/progress.hpp"
#include "apps/bench/recording.hpp"
#include "harness/data/array_file.hpp"
#include "harness/measure/measure.hpp"
#include "reports/terminal.hpp"

namespace bench {
namespace {

using Demand = Entrant::Demand;

OutputObserver output_saver(const Case& which, const Entrant& entrant) {
  if (!which.settings.save_outputs) return {};
  return [folder =
              *which.settings.save_outputs / entrant.implementation->name](const Arrays& outputs) {
    for (const auto& [name, array] : outputs) write_npy(folder / (name + ".npy"), array);
  };
}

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
    until_refused(recording.run().results, exit_, [&] {
      for (std::size_t done = 0; done < cases.size(); ++done) {
        run_case(cases[done], fmt::format("[{}/{}]", done + 1, cases.size()), recording);
      }
    });
    recording.finish();

    const auto ran = [](const Result& result) {
      return result.status == Status::ok || is_failure(result.status);
    };
    if (std::ranges::any_of(recording.run().results, ran)) return exit_;
    std::cerr << (cases.empty() ? "bench: this shard has no case\n" : "bench: nothing could run\n");
    return worse(exit_, Exit::could_not_run);
  }

 private:
  void run_case(const Case& which, const std::string& counter, Recording& recording) {
    const std::string heading = counter + " " + title_of(which);
    std::optional<PreparedCase> prepared;
    const auto prepare = [&] {
      const Progress progress(heading + ": inputs");
      if (!prepared) prepared.emplace(which);
    };
    // The user's data is refused, and inputs are saved, even if nothing can run.
    if (!which.request.given.empty() || which.settings.save_inputs) attempt(prepare);

    std::vector<Result> results;
    std::vector<Result> absent_peers;
    for (const Entrant& entrant : which.entrants) {
      Result result = blank_result(which, entrant);
      const Outcome readiness = attempt([&] {
        require_capacity(which, *entrant.implementation, prepared.has_value());
        prepare();
      });
      if (readiness.status == Status::ok) {
        const Progress progress(heading + ": " + result.impl);
        result = measure(*prepared, entrant, pool_, output_saver(which, entrant));
      } else {
        result.status = readiness.status;
        result.message = readiness.message;
      }
      if (result.status == Status::unavailable && entrant.demand == Demand::if_available) {
        absent_peers.push_back(std::move(result));
        continue;
      }
      recording.add(result);
      note(result, entrant.demand);
      results.push_back(std::move(result));
    }
    if (std::ssize(absent_peers) ==
        std::ranges::count(which.entrants, Demand::if_available, &Entrant::demand)) {
      explain(absent_peers);
    }
    if (output_.json || results.empty()) return;
    std::cout << case_table(results, recording.run().machine, recording.ceilings(),
                            stdout_takes_colour())
              << '\n'
              << std::flush;
  }

  /// Each once, however many cases lack it.
  void explain(const std::vector<Result>& absent_peers) {
    for (const Result& peer : absent_peers) {
      if (!explained_.insert(peer.impl).second) continue;
      std::cerr << fmt::format("bench: left out {}: {}\n", peer.impl, peer.message);
    }
  }

  void note(const Result& result, Demand demand) {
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
  WorkerPool pool_;
  std::set<std::string> explained_;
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
