#include "harness/gate/self_test.hpp"

#include <fmt/core.h>

#include "harness/core/error.hpp"
#include "harness/core/progress.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/gate/comparison.hpp"

namespace bench {
namespace {

using Subject = std::pair<const Case*, const Entrant*>;

void run_trial(const Subject& subject, std::vector<SelfTestTally>& tallies) {
  const auto [which, entrant] = subject;
  std::optional<PreparedCase> prepared;
  for (SelfTestTally& tally : tallies) {
    const Pairing pairing{.baseline = entrant->implementation,
                          .candidate = entrant->implementation,
                          .tolerance = entrant->tolerance,
                          .handicap = 1 + tally.percent_slower / 100.0};
    Comparison comparison;
    const Stopwatch watch;
    compare(*which, prepared, pairing, rule_for(*which, 1), comparison);
    if (!comparison.ratio) {
      throw Failure(Status::wrong, entrant->implementation->name + ": " + comparison.message);
    }
    tally.verdicts.push_back(comparison.verdict);
    tally.costs_s.push_back(watch.seconds());
  }
}

}  // namespace

std::vector<SelfTestTally> run_self_test(const std::vector<Case>& cases, std::int64_t trials) {
  std::vector<Subject> subjects;
  for (const Case& which : cases) {
    for (const Entrant& entrant : which.entrants) subjects.emplace_back(&which, &entrant);
  }
  std::vector<SelfTestTally> tallies{{0}, {5}, {10}};
  for (std::int64_t done = 0; done < trials;) {
    if (subjects.empty()) throw Unavailable("nothing could run");
    const auto subject = subjects.begin() + done % std::ssize(subjects);
    const Progress progress(fmt::format("trial {} of {}", done + 1, trials));
    const Outcome outcome = attempt([&] { run_trial(*subject, tallies); });
    if (is_failure(outcome.status)) throw Failure(outcome.status, outcome.message);
    if (outcome.status == Status::ok) {
      ++done;
    } else if (subject->second->demand == Entrant::Demand::asked) {
      throw Unavailable(subject->second->implementation->name + ": " + outcome.message);
    } else {
      subjects.erase(subject);
    }
  }
  return tallies;
}

}  // namespace bench
