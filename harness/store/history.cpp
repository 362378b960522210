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

/// `series` is equal for the results that belong to one trend. A report, which names its
/// run's start as ?2, looks back only so far, so that it stays quick however the file grows.
constexpr const char* kTimings = R"(
  SELECT json_array(impl, preset, precision, params, threads, tolerance, hardware,
                    (SELECT cache FROM results WHERE results.id = timings.result_id),
                    (SELECT group_concat(hash) FROM inputs
                     WHERE inputs.result_id = timings.result_id)) AS series,
         result_id
  FROM timings
  WHERE workload = ?1 AND (?2 IS NULL OR run_id IN (
    SELECT id FROM runs WHERE started_at <= ?2 ORDER BY started_at DESC LIMIT 500))
  ORDER BY started_at DESC, run_id DESC, result_id)";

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

/// From the ids of its results, latest first.
Trend read_trend(const sql::Connection& connection, const std::vector<std::int64_t>& ids) {
  sql::Statement latest = connection.query("SELECT * FROM results WHERE id = ?", {ids.front()});
  latest.step();
  Trend trend{.latest = read_result(connection, latest)};
  sql::Statement row(connection, kPoint);
  for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
    row.bind({*id}).step();
    trend.points.push_back(read_point(row));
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
  std::map<std::string, std::size_t> index_of_series;
  std::vector<std::vector<std::int64_t>> members;
  for (sql::Statement row = connection_.query(kTimings, {workload, until}); row.step();) {
    const auto [entry, is_new] = index_of_series.try_emplace(row.text("series"), members.size());
    if (is_new) members.emplace_back();
    std::vector<std::int64_t>& ids = members[entry->second];
    if (ids.size() < limit) ids.push_back(row.integer("result_id"));
  }
  std::vector<Trend> found;
  found.reserve(members.size());
  for (const auto& ids : members) found.push_back(read_trend(connection_, ids));
  return found;
}

}  // namespace bench
