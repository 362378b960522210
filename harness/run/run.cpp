#include "harness/run/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/run/case_runner.hpp"

namespace bench {
namespace {

using Demand = Entrant::Demand;

class Runner {
 public:
  explicit Runner(const RunListener& listener) : listener_(listener) {}

  void run_case(const Case& which, const std::string& counter) {
    current_ = which.entrants.data();
    CaseRunner runner(which, counter);
    std::vector<Result> results;
    std::vector<Result> absent_peers;
    for (const Entrant& entrant : which.entrants) {
      current_ = &entrant;
      Result result = runner.run(entrant);
      if (result.status == Status::unavailable && entrant.demand == Demand::if_available) {
        absent_peers.push_back(std::move(result));
        continue;
      }
      listener_.on_result(result, entrant);
      results.push_back(std::move(result));
    }
    if (std::ssize(absent_peers) ==
        std::ranges::count(which.entrants, Demand::if_available, &Entrant::demand)) {
      for (const Result& peer : absent_peers) {
        if (explained_.insert(peer.impl).second) listener_.on_absent_peer(peer);
      }
    }
    if (!results.empty()) listener_.on_case(results);
  }

  /// The refusal becomes the result of the entrant whose turn it was.
  void give_up(const Case& which, const UsageError& refusal) {
    listener_.on_refusal(refusal);
    if (which.entrants.empty()) return;
    Result result = blank_result(which, *current_);
    result.status = Status::unsupported;
    result.message = refusal.what();
    listener_.on_result(result, {.demand = Demand::by_default});
  }

 private:
  const RunListener& listener_;
  const Entrant* current_ = nullptr;
  std::set<std::string> explained_;
};

}  // namespace

void run_cases(std::span<const Case> cases, const RunListener& listener) {
  Runner runner(listener);
  for (std::size_t done = 0; done < cases.size(); ++done) {
    const Case& which = cases[done];
    try {
      runner.run_case(which, fmt::format("[{}/{}]", done + 1, cases.size()));
    } catch (const UsageError& refusal) {
      if (!listener.on_refusal || !which.workload->info().is_own()) throw;
      runner.give_up(which, refusal);
    }
  }
}

}  // namespace bench
