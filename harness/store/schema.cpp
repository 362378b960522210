#include "harness/store/schema.hpp"

#include <fmt/core.h>

#include <map>
#include <vector>

namespace bench {
namespace {

/// "bnch" in ASCII.
constexpr std::int64_t kApplicationId = 0x626e6368;
constexpr std::int64_t kVersion = 1;
constexpr const char* kSchema =
#include "embedded/schema.sql"
    ;

struct AddedColumn {
  const char* table;
  const char* name;
  const char* type;
};

/// Those of schema.sql that files written by earlier releases lack. They may all be NULL, so such a
/// release can still use a file that has them, and the version stays.
constexpr AddedColumn kAddedColumns[] = {
    {"results", "cache", "TEXT"},
    {"results", "host_s", "REAL"},
    {"results", "gpu_clock_hz", "REAL"},
    {"results", "throttle_reasons", "TEXT"},
    {"results", "peak_memory_bytes", "REAL"},
    {"results", "calls", "INTEGER"},
    {"results", "judged_calls", "INTEGER"},
    {"results", "error_multiple", "REAL"},
    {"results", "knobs", "TEXT"},
    {"results", "placing", "TEXT"},
    {"results", "path", "TEXT"},
    {"comparisons", "cache", "TEXT"},
    {"comparisons", "baseline_commit", "TEXT"},
};

std::vector<AddedColumn> missing_columns(const sql::Connection& connection) {
  std::vector<AddedColumn> missing;
  sql::Statement find(connection, "SELECT 1 FROM pragma_table_info(?) WHERE name = ?");
  for (const AddedColumn& column : kAddedColumns) {
    if (!find.bind({std::string(column.table), std::string(column.name)}).step()) {
      missing.push_back(column);
    }
  }
  return missing;
}

std::int64_t pragma(const sql::Connection& connection, const std::string& name) {
  sql::Statement row = connection.query("PRAGMA " + name);
  row.step();
  return row.integer(name);
}

void stamp(const sql::Connection& connection) {
  connection.execute("PRAGMA application_id = " + std::to_string(kApplicationId));
  connection.execute("PRAGMA user_version = " + std::to_string(kVersion));
}

/// Asks the file system, because SQLite takes any file of one byte for an empty database.
bool is_empty(const sql::Connection& connection) {
  return std::filesystem::is_empty(connection.file());
}

void require_schema(const sql::Connection& connection) {
  if (pragma(connection, "application_id") != kApplicationId) {
    throw sql::refusal(connection.file(),
                       is_empty(connection)
                           ? "it is empty; `bench run` stores results in it"
                           : "it is not a bench database; name another file with --db");
  }
  const std::int64_t version = pragma(connection, "user_version");
  if (version != kVersion) {
    throw sql::refusal(connection.file(),
                       "its schema is version " + std::to_string(version) +
                           " and this bench knows version " + std::to_string(kVersion) +
                           "; use a newer bench, or name another file with --db");
  }
}

}  // namespace

void prepare_for_reading(const sql::Connection& connection) {
  require_schema(connection);
  // A temporary view hides the table of its name, and leaves the file as it is.
  std::map<std::string, std::string> blanks;
  for (const AddedColumn& column : missing_columns(connection)) {
    blanks[column.table].append(", NULL AS ").append(column.name);
  }
  for (const auto& [table, columns] : blanks) {
    connection.execute(
        fmt::format("CREATE TEMP VIEW {0} AS SELECT *{1} FROM main.{0}", table, columns));
  }
}

void prepare_for_writing(const sql::Connection& connection) {
  sql::Transaction transaction(connection, sql::Transaction::Kind::write);
  if (is_empty(connection)) {
    connection.execute(kSchema);
    stamp(connection);
    transaction.commit();
    return;
  }
  require_schema(connection);
  // Only a write shows whether the folder takes SQLite's journal. Alone, it is rolled back.
  stamp(connection);
  const std::vector<AddedColumn> missing = missing_columns(connection);
  for (const auto& [table, name, type] : missing) {
    connection.execute(fmt::format("ALTER TABLE {} ADD COLUMN {} {}", table, name, type));
  }
  if (!missing.empty()) transaction.commit();
}

}  // namespace bench
