#include <algorithm>
#include <map>

#include "harness/store/database.hpp"
#include "harness/store/json_columns.hpp"
#include "harness/store/rows.hpp"

namespace bench {
namespace {

constexpr const char* kRecentRuns = R"(
  SELECT *,
    (SELECT json_group_array(workload) FROM (
       SELECT workload FROM results WHERE run_id = runs.id
       UNION SELECT workload FROM comparisons WHERE run_id = runs.id)) AS workloads,
    (SELECT count(*) FROM results WHERE run_id = runs.id) +
    (SELECT count(*) FROM comparisons WHERE run_id = runs.id) AS entries,
    (SELECT count(*) FROM failures WHERE run_id = runs.id) +
    (SELECT count(*) FROM comparisons
     WHERE run_id = runs.id AND verdict IN ('slower', 'failed', 'removed')) AS failures
  FROM (SELECT * FROM runs ORDER BY started_at DESC, id DESC LIMIT ?) AS runs
  ORDER BY started_at, id)";

/// `line` is equal for the results of one implementation on one case and kind of machine, and
/// `series` for those among them that belong to one trend. A report, which names its run's start as
/// ?2, looks back only so far, so that it stays quick however the file grows.
constexpr const char* kTimings = R"(
  SELECT json_array(t.impl, t.preset, t.precision, t.params, t.threads, hardware, cache) AS line,
         json_array(t.tolerance, (SELECT group_concat(hash) FROM inputs
                                  WHERE inputs.result_id = t.result_id)) AS series,
         t.run_id, result_id, t.tolerance, build, knobs
  FROM timings AS t JOIN results ON results.id = result_id
  WHERE t.workload = ?1 AND coalesce(placing, 'best') = 'best' AND (?2 IS NULL OR t.run_id IN (
    SELECT id FROM runs WHERE started_at <= ?2 ORDER BY started_at DESC LIMIT 500))
  ORDER BY started_at DESC, t.run_id DESC, result_id)";

/// A row of kTimings.
struct TimingRow {
  std::int64_t run_id = 0;
  std::int64_t result_id = 0;
  double tolerance = 1;
  std::string build;
  std::string knobs;

  Facts provenance() const {
    return provenance_of({.tolerance = tolerance,
                          .build = facts_from_column(build),
                          .knobs = params_from_column(knobs)});
  }
};

/// Against the most alike of the run before. `line` has the latest first.
std::vector<Change> changes_at(const std::vector<TimingRow>& line, std::size_t index) {
  const TimingRow& now = line[index];
  while (index < line.size() && line[index].run_id == now.run_id) ++index;
  std::optional<std::vector<Change>> fewest;
  for (std::size_t at = index; at < line.size() && line[at].run_id == line[index].run_id; ++at) {
    const TimingRow& then = line[at];
    if (then.tolerance == now.tolerance && then.build == now.build && then.knobs == now.knobs) {
      return {};
    }
    std::vector<Change> changes = changes_between(then.provenance(), now.provenance());
    if (!fewest || changes.size() < fewest->size()) fewest = std::move(changes);
  }
  return fewest.value_or(std::vector<Change>());
}

constexpr const char* kPoint = R"(
  SELECT timings.*, git_dirty FROM timings JOIN runs ON runs.id = run_id WHERE result_id = ?)";

TrendPoint read_point(const sql::Statement& row) {
  return {.run_id = row.integer("run_id"),
          .label = row.maybe_text("label"),
          .started_at = row.text("started_at"),
          .git_commit = row.maybe_text("git_commit"),
          .git_dirty = row.integer("git_dirty") != 0,
          .median_s = row.real("median_s"),
          .interval_s = read_interval(row, "low_s", "high_s")};
}

/// From the places of its results in `line`, latest first.
Trend read_trend(const sql::Connection& connection, const std::vector<TimingRow>& line,
                 const std::vector<std::size_t>& places) {
  sql::Statement latest =
      connection.query("SELECT * FROM results WHERE id = ?", {line[places.front()].result_id});
  latest.step();
  Trend trend{.latest = read_result(connection, latest)};
  sql::Statement row(connection, kPoint);
  for (auto place = places.rbegin(); place != places.rend(); ++place) {
    row.bind({line[*place].result_id}).step();
    trend.points.emplace_back(read_point(row)).changes = changes_at(line, *place);
  }
  trend.hardware = row.text("hardware");
  return trend;
}

}  // namespace

std::vector<RunSummary> Database::recent_runs(std::int64_t limit) const {
  std::vector<RunSummary> summaries;
  for (sql::Statement row = connection_.query(kRecentRuns, {limit}); row.step();) {
    summaries.push_back({read_run(row), list_from_column(row.text("workloads")),
                         row.integer("entries"), row.integer("failures")});
  }
  return summaries;
}

std::vector<std::string> Database::workloads() const {
  std::vector<std::string> names;
  sql::Statement row = connection_.query("SELECT DISTINCT workload FROM results ORDER BY workload");
  while (row.step()) names.push_back(row.text("workload"));
  return names;
}

std::vector<Trend> Database::trends(const std::string& workload, std::size_t limit,
                                    const std::optional<std::string>& until) const {
  const sql::Transaction snapshot(connection_, sql::Transaction::Kind::read);
  struct Members {
    const std::vector<TimingRow>* line;
    std::vector<std::size_t> places;
  };
  std::map<std::string, std::vector<TimingRow>> lines;
  std::map<std::string, std::size_t> index_of_series;
  std::vector<Members> members;
  for (sql::Statement row = connection_.query(kTimings, {workload, until}); row.step();) {
    std::vector<TimingRow>& line = lines[row.text("line")];
    line.push_back({row.integer("run_id"), row.integer("result_id"), row.real("tolerance"),
                    row.text("build"), row.maybe_text("knobs").value_or("{}")});
    const auto [entry, is_new] =
        index_of_series.try_emplace(row.text("line") + row.text("series"), members.size());
    if (is_new) members.push_back({&line});
    std::vector<std::size_t>& places = members[entry->second].places;
    if (places.size() < limit) places.push_back(line.size() - 1);
  }
  std::vector<Trend> found;
  found.reserve(members.size());
  for (const auto& [line, places] : members)
    found.push_back(read_trend(connection_, *line, places));
  return found;
}

}  // namespace bench
