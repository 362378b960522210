#include <algorithm>

#include "harness/store/database.hpp"
#include "harness/store/rows.hpp"

namespace bench {
namespace {

std::int64_t id_in(const sql::Connection& target, const Run& run, MergeCount& added) {
  sql::Statement known = target.query("SELECT id FROM runs WHERE uid = ?", {run.uid});
  if (known.step()) return known.integer("id");
  ++added.runs;
  return insert_run(target, run);
}

bool holds(const sql::Connection& target, const std::string& table, std::int64_t run_id,
           std::int64_t position) {
  return target
      .query("SELECT 1 FROM " + table + " WHERE run_id = ? AND position = ?", {run_id, position})
      .step();
}

/// Result by result, since a run may have gone on after an earlier merge.
void merge_run(const sql::Connection& source, const Run& run, const sql::Connection& target,
               MergeCount& added) {
  const std::int64_t id = id_in(target, run, added);
  for (auto row = source.query("SELECT * FROM results WHERE run_id = ?", {run.id}); row.step();) {
    if (holds(target, "results", id, row.integer("position"))) continue;
    insert_result(target, id, row.integer("position"), read_result(source, row));
    ++added.results;
  }
  for (auto row = source.query("SELECT * FROM comparisons WHERE run_id = ?", {run.id});
       row.step();) {
    if (holds(target, "comparisons", id, row.integer("position"))) continue;
    insert_comparison(target, id, row.integer("position"), read_comparison(source, row));
    ++added.comparisons;
  }
  if (run.finished) {
    target.query("UPDATE runs SET finished = 1 WHERE id = ? AND NOT finished", {id}).step();
  }
}

}  // namespace

MergeCount Database::merge(const std::vector<std::filesystem::path>& sources) {
  MergeCount added;
  sql::Transaction transaction(connection_, sql::Transaction::Kind::write);
  for (const std::filesystem::path& source_file : sources) {
    // `bench merge *.db --db all.db` names its target, and reading that would lock out the write.
    if (std::filesystem::equivalent(source_file, file())) continue;
    const Database source(source_file, Access::read);
    const sql::Transaction snapshot(source.connection_, sql::Transaction::Kind::read);
    for (auto row = source.connection_.query("SELECT * FROM runs ORDER BY id"); row.step();) {
      merge_run(source.connection_, read_run(row), connection_, added);
    }
    const std::vector<Ceilings> known = ceilings();
    for (const Ceilings& measured : source.ceilings()) {
      if (std::ranges::find(known, measured) != known.end()) continue;
      insert_ceilings(connection_, measured);
      ++added.ceilings;
    }
  }
  transaction.commit();
  return added;
}

}  // namespace bench
