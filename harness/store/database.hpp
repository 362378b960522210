#pragma once

#include <filesystem>
#include <memory>

#include "harness/core/result.hpp"

namespace bench {

/// The results file. Whatever goes wrong with it is a UsageError that names it.
class Database {
 public:
  enum class Access { read, write };

  /// For writing, creates the file if need be, and fails now if a later write would.
  Database(const std::filesystem::path& file, Access access);
  ~Database();

  /// Stores all of `run` but its results, and sets its id and uid.
  void begin_run(Run& run);
  /// One transaction.
  void add_result(const Run& run, const Result& result);
  void finish_run(Run& run);

 private:
  struct Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace bench
