#include <algorithm>
#include <map>
#include <set>

#include "harness/core/text.hpp"
#include "harness/store/database.hpp"
#include "harness/store/rows.hpp"

namespace bench {
namespace {

/// By start and not by id, which follows the order of merging.
constexpr const char* kLatestFirst = " ORDER BY started_at DESC, id DESC";

std::optional<Run> latest_where(const sql::Connection& connection, const std::string& condition,
                                std::initializer_list<sql::Value> values = {}) {
  sql::Statement row =
      connection.query("SELECT * FROM runs WHERE " + condition + kLatestFirst + " LIMIT 1", values);
  return row.step() ? std::optional(read_run(row)) : std::nullopt;
}

std::optional<Run> with_id(const sql::Connection& connection, std::string_view text) {
  return latest_where(connection, "id = ?", {parse_integer(text)});
}

std::optional<Run> with_label(const sql::Connection& connection, const std::string& label) {
  return latest_where(connection, "label = ?", {label});
}

/// Adds each case and implementation that a run covers to `covered`. False if any was there.
bool covers_other_cases(const sql::Connection& connection, const Run& run,
                        std::set<std::string>& covered) {
  const std::string select =
      "SELECT json_array(workload, impl, precision, params, threads) AS key FROM ";
  sql::Statement row = connection.query(
      select + "results WHERE run_id = ? UNION " + select + "comparisons WHERE run_id = ?",
      {run.id, run.id});
  bool are_other = true;
  bool has_any = false;
  while (row.step()) {
    has_any = true;
    are_other &= covered.insert(row.text("key")).second;
  }
  return has_any && are_other;
}

/// A shard that ran again stands for its earlier runs, but not for those of another command.
std::vector<Run> with_other_shards(const sql::Connection& connection, const Run& run) {
  if (!run.label || !run.shard) return {run};
  const std::string same_count = "%/" + split(*run.shard, '/').back();
  // A job may time its shard and gate it too, under one label: those are two runs.
  sql::Statement row = connection.query(
      std::string("SELECT * FROM runs WHERE label = ? AND shard LIKE ? AND git_commit IS ?"
                  " AND NOT iif(EXISTS (SELECT 1 FROM comparisons WHERE run_id = ?),"
                  "             EXISTS (SELECT 1 FROM results WHERE run_id = runs.id),"
                  "             EXISTS (SELECT 1 FROM comparisons WHERE run_id = runs.id)"
                  "             AND EXISTS (SELECT 1 FROM results WHERE run_id = ?))") +
          kLatestFirst,
      {run.label, same_count, run.git_commit, run.id, run.id});
  struct Seen {
    int kept = 0;
    std::set<std::string> covered;
  };
  std::map<std::int64_t, Seen> seen;
  std::map<std::pair<int, std::int64_t>, Run> by_command_and_index;
  while (row.step()) {
    Run shard = read_run(row);
    const std::int64_t index = parse_integer(split(*shard.shard, '/').front()).value_or(0);
    auto& [kept, covered] = seen[index];
    if (covers_other_cases(connection, shard, covered) || kept == 0) {
      by_command_and_index.try_emplace({kept++, index}, std::move(shard));
    }
  }
  std::vector<Run> shards;
  shards.reserve(by_command_and_index.size());
  for (auto& [place, shard] : by_command_and_index) shards.push_back(std::move(shard));
  return shards;
}

std::vector<Run> named(const sql::Connection& connection, const std::string& name) {
  std::optional<Run> by_label = with_label(connection, name);
  if (!by_label && name.starts_with("label:")) by_label = with_label(connection, name.substr(6));
  const std::optional<Run> by_id =
      with_id(connection, name.substr(name.starts_with("id:") ? 3 : 0));
  if (by_label && by_id && by_label->id != by_id->id && !name.starts_with("id:")) {
    throw UsageError("'" + name + "' is the id of one run and the label of another; write id:" +
                     name + " or label:" + name);
  }
  if (by_label) return with_other_shards(connection, *by_label);
  if (by_id) return {*by_id};
  throw UsageError(connection.file().string() + " has no run with the id or label '" + name +
                   "'; `bench history` lists its runs");
}

std::vector<Run> latest(const sql::Connection& connection) {
  if (const auto run = latest_where(connection, "TRUE")) return with_other_shards(connection, *run);
  throw UsageError(connection.file().string() + " holds no runs; `bench run` stores one");
}

void read_entries(const sql::Connection& connection, Run& run) {
  const auto rows_of = [&](const std::string& table) {
    return connection.query("SELECT * FROM " + table + " WHERE run_id = ? ORDER BY position",
                            {run.id});
  };
  for (auto row = rows_of("results"); row.step();) {
    run.results.push_back(read_result(connection, row));
  }
  for (auto row = rows_of("comparisons"); row.step();) {
    run.comparisons.push_back(read_comparison(connection, row));
  }
}

}  // namespace

std::vector<Run> Database::find_run(const std::optional<std::string>& name) const {
  const sql::Transaction snapshot(connection_, sql::Transaction::Kind::read);
  std::vector<Run> runs = name ? named(connection_, *name) : latest(connection_);
  for (Run& run : runs) read_entries(connection_, run);
  return runs;
}

}  // namespace bench
