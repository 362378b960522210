#include "apps/bench/gate_self_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/bench/progress.hpp"
#include "harness/analysis/statistics.hpp"
#include "harness/core/error.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/core/text.hpp"
#include "harness/gate/comparison.hpp"
#include "reports/json_text.hpp"
#include "reports/table.hpp"

namespace bench {
namespace {

constexpr std::array kShown{GateVerdict::same, GateVerdict::slower, GateVerdict::faster,
                            GateVerdict::inconclusive};

struct Tally {
  int percent_slower = 0;
  std::vector<GateVerdict> verdicts;
  std::vector<double> costs_s;
};

using Subject = std::pair<const Case*, const Entrant*>;

void run_trial(const Subject& subject, std::vector<Tally>& tallies) {
  const auto [which, entrant] = subject;
  std::optional<PreparedCase> prepared;
  for (Tally& tally : tallies) {
    const Pairing pairing{entrant->implementation, entrant->implementation, entrant->tolerance,
                          1 + tally.percent_slower / 100.0};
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

void print_tallies_as_json(const std::vector<Tally>& tallies) {
  Json lines = Json::array();
  for (const Tally& tally : tallies) {
    Json line{{"slowdown", tally.percent_slower / 100.0}, {"trials", tally.verdicts.size()}};
    for (const GateVerdict verdict : kShown) {
      line[to_string(verdict)] = std::ranges::count(tally.verdicts, verdict);
    }
    line["median_cost_s"] = median(tally.costs_s);
    lines.push_back(line);
  }
  std::cout << json_text({{"schema", 1}, {"self_test", lines}});
}

void print_tallies(const std::vector<Tally>& tallies) {
  Table table{.title = "The gate on this machine", .columns = {{"candidate"}}};
  for (const GateVerdict verdict : kShown) table.columns.push_back({to_string(verdict), true});
  table.columns.push_back({"median cost", true});
  for (const Tally& tally : tallies) {
    std::vector<std::string> cells{
        tally.percent_slower == 0 ? "identical" : fmt::format("{}% slower", tally.percent_slower)};
    for (const GateVerdict verdict : kShown) {
      cells.push_back(std::to_string(std::ranges::count(tally.verdicts, verdict)));
    }
    cells.push_back(seconds_text(median(tally.costs_s)));
    table.rows.push_back({cells});
  }
  std::cout << terminal_table(table, false)
            << "`slower` for identical code is a false alarm; `same` for slower code is a miss.\n";
}

}  // namespace

Exit run_self_test(const std::vector<Case>& cases, std::int64_t trials, bool json) {
  std::vector<Subject> subjects;
  for (const Case& which : cases) {
    for (const Entrant& entrant : which.entrants) subjects.emplace_back(&which, &entrant);
  }
  std::vector<Tally> tallies{{0}, {5}, {10}};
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
  (json ? print_tallies_as_json : print_tallies)(tallies);
  return Exit::ok;
}

}  // namespace bench
