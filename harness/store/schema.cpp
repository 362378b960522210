#include "harness/store/schema.hpp"

namespace bench {
namespace {

/// "bnch" in ASCII.
constexpr std::int64_t kApplicationId = 0x626e6368;
constexpr std::int64_t kVersion = 1;
constexpr const char* kSchema =
#include "embedded/schema.sql"
    ;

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

}  // namespace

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

void prepare_for_writing(const sql::Connection& connection) {
  sql::Transaction transaction(connection, sql::Transaction::Kind::write);
  if (is_empty(connection)) {
    connection.execute(kSchema);
    stamp(connection);
    transaction.commit();
    return;
  }
  require_schema(connection);
  // Only a write shows whether the folder takes SQLite's journal. This one is rolled back.
  stamp(connection);
}

}  // namespace bench
