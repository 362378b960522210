#include "reports/self_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "harness/analysis/statistics.hpp"
#include "harness/core/text.hpp"
#include "reports/json_text.hpp"
#include "reports/table.hpp"

namespace bench {
namespace {

constexpr std::array kShown{GateVerdict::same, GateVerdict::slower, GateVerdict::faster,
                            GateVerdict::inconclusive};

}  // namespace

std::string self_test_json(std::span<const SelfTestTally> tallies) {
  Json lines = Json::array();
  for (const SelfTestTally& tally : tallies) {
    Json line{{"slowdown", tally.percent_slower / 100.0}, {"trials", tally.verdicts.size()}};
    for (const GateVerdict verdict : kShown) {
      line[to_string(verdict)] = std::ranges::count(tally.verdicts, verdict);
    }
    line["median_cost_s"] = median(tally.costs_s);
    lines.push_back(line);
  }
  return json_text({{"schema", 1}, {"self_test", lines}});
}

std::string self_test_text(std::span<const SelfTestTally> tallies) {
  Table table{.title = "The gate on this machine", .columns = {{"candidate"}}};
  for (const GateVerdict verdict : kShown) table.columns.push_back({to_string(verdict), true});
  table.columns.push_back({"median cost", true});
  for (const SelfTestTally& tally : tallies) {
    std::vector<std::string> cells{
        tally.percent_slower == 0 ? "identical" : fmt::format("{}% slower", tally.percent_slower)};
    for (const GateVerdict verdict : kShown) {
      cells.push_back(std::to_string(std::ranges::count(tally.verdicts, verdict)));
    }
    cells.push_back(seconds_text(median(tally.costs_s)));
    table.rows.push_back({cells});
  }
  return terminal_table(table, false) +
         "`slower` for identical code is a false alarm; `same` for slower code is a miss.\n";
}

}  // namespace bench
