#include "harness/store/sqlite.hpp"

#include <sqlite3.h>

#include <cstring>
#include <vector>

#include "harness/core/text.hpp"

namespace bench::sql {
namespace {

/// Writers take turns of milliseconds, so only a lock that someone forgot lasts this long.
constexpr int kLockWaitSeconds = 120;

std::string reason_for(int code, sqlite3* handle) {
  std::string message = sqlite3_errmsg(handle);
  const int system_error = sqlite3_system_errno(handle);
  switch (code) {
    case SQLITE_NOTADB:
      return "it is not a bench database; name another file with --db";
    case SQLITE_READONLY:
      return "it or its folder is read-only; name another file with --db";
    case SQLITE_FULL:
      return "the disk is full; free some space, or name another file with --db";
    case SQLITE_BUSY:
      return "another program has kept it locked for " + std::to_string(kLockWaitSeconds) + " s";
    case SQLITE_CORRUPT:
      return "it is damaged; the sqlite3 shell's .recover can save what is left";
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
      if (system_error != 0) message += std::string(" (") + std::strerror(system_error) + ")";
      return message + "; name another file with --db";
    default:
      return message;
  }
}

}  // namespace

UsageError refusal(const std::filesystem::path& file, const std::string& reason) {
  return UsageError("cannot use the database " + file.string() + ": " + reason);
}

Statement::Statement(const Connection& connection, const std::string& sql)
    : connection_(&connection), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  connection.check(
      sqlite3_prepare_v2(connection.handle_.get(), sql.c_str(), -1, &prepared, nullptr));
  handle_.reset(prepared);
}

Statement& Statement::bind(std::initializer_list<Value> values) {
  sqlite3_reset(handle_.get());
  int position = 0;
  for (const Value& value : values) bind(++position, value);
  return *this;
}

void Statement::bind(int position, const Value& value) {
  sqlite3_stmt* const handle = handle_.get();
  if (const auto* whole = std::get_if<std::int64_t>(&value.held)) {
    connection_->check(sqlite3_bind_int64(handle, position, *whole));
  } else if (const auto* number = std::get_if<double>(&value.held)) {
    connection_->check(sqlite3_bind_double(handle, position, *number));
  } else if (const auto* words = std::get_if<std::string>(&value.held)) {
    connection_->check(sqlite3_bind_text64(handle, position, words->data(), words->size(),
                                           SQLITE_TRANSIENT, SQLITE_UTF8));
  } else {
    connection_->check(sqlite3_bind_null(handle, position));
  }
}

bool Statement::step() {
  const int code = sqlite3_step(handle_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) connection_->check(code);
  return code == SQLITE_ROW;
}

std::int64_t Statement::integer(std::string_view column) const {
  return sqlite3_column_int64(handle_.get(), index_of(column));
}

double Statement::real(std::string_view column) const {
  return sqlite3_column_double(handle_.get(), index_of(column));
}

std::string Statement::text(std::string_view column) const {
  const int index = index_of(column);
  const unsigned char* const first = sqlite3_column_text(handle_.get(), index);
  return {first, first + sqlite3_column_bytes(handle_.get(), index)};
}

std::optional<double> Statement::maybe_real(std::string_view column) const {
  return is_null(column) ? std::nullopt : std::optional(real(column));
}

std::optional<std::string> Statement::maybe_text(std::string_view column) const {
  return is_null(column) ? std::nullopt : std::optional(text(column));
}

int Statement::index_of(std::string_view column) const {
  for (int index = 0; index < sqlite3_column_count(handle_.get()); ++index) {
    if (sqlite3_column_name(handle_.get(), index) == column) return index;
  }
  throw refusal(connection_->file(), "it lacks the column " + std::string(column));
}

bool Statement::is_null(std::string_view column) const {
  return sqlite3_column_type(handle_.get(), index_of(column)) == SQLITE_NULL;
}

Connection::Connection(std::filesystem::path file, bool create)
    : file_(std::move(file)), handle_(nullptr, sqlite3_close_v2) {
  // With a folder in front, ":memory:" and "file:x" are names like any other.
  const std::filesystem::path plain = "." / file_;
  // Readers ask for write access too, to roll back what a killed writer left half done. SQLite
  // settles for less if the file is protected.
  const int flags = SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0);
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(plain.c_str(), &opened, flags, nullptr);
  handle_.reset(opened);
  check(code);
  sqlite3_busy_timeout(opened, kLockWaitSeconds * 1000);
}

void Connection::execute(const std::string& sql) const {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

Statement Connection::query(const std::string& sql, std::initializer_list<Value> values) const {
  Statement statement(*this, sql);
  statement.bind(values);
  return statement;
}

std::int64_t Connection::insert(std::string_view table, std::initializer_list<Field> fields) const {
  std::vector<std::string> columns;
  for (const Field& field : fields) columns.emplace_back(field.column);
  const std::vector<std::string> marks(columns.size(), "?");
  Statement statement(*this, "INSERT INTO " + std::string(table) + " (" + join(columns, ", ") +
                                 ") VALUES (" + join(marks, ", ") + ")");
  int position = 0;
  for (const Field& field : fields) statement.bind(++position, field.value);
  statement.step();
  return sqlite3_last_insert_rowid(handle_.get());
}

void Connection::check(int code) const {
  if (code != SQLITE_OK) throw refusal(file_, reason_for(code, handle_.get()));
}

Transaction::Transaction(const Connection& connection, Kind kind) : connection_(connection) {
  // A writer locks at once: two that had begun by reading could not both wait for the other.
  connection.execute(kind == Kind::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  sqlite3* const handle = connection_.handle_.get();
  const bool is_open = sqlite3_get_autocommit(handle) == 0;
  if (is_open) sqlite3_exec(handle, "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace bench::sql
