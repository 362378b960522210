#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/ceilings.hpp"
#include "harness/core/result.hpp"
#include "harness/store/history.hpp"
#include "harness/store/sqlite.hpp"

namespace bench {

/// What a merge added.
struct MergeCount {
  std::size_t runs = 0;
  std::size_t results = 0;
  std::size_t comparisons = 0;
  std::size_t ceilings = 0;
};

/// The results file. Whatever goes wrong with it is a UsageError that names it. Each change is one
/// transaction, and any number of processes may use the file at once.
class Database {
 public:
  enum class Access { read, write };

  /// For writing, creates the file if need be, and fails now if a later write would.
  Database(const std::filesystem::path& file, Access access);

  const std::filesystem::path& file() const { return connection_.file(); }

  /// Stores all of `run` but its results and comparisons. Sets its id, its uid and, if that is
  /// empty, its start.
  void begin_run(Run& run);
  void add_result(const Run& run, const Result& result);
  /// In place of the run's result at `position`.
  void replace_result(const Run& run, std::size_t position, const Result& result);
  void add_comparison(const Run& run, const Comparison& comparison);
  void finish_run(Run& run);
  /// Sets `measured_at`.
  void add_ceilings(Ceilings& ceilings);

  /// Adds whatever `sources` hold and this does not: all of it, or on any failure none.
  MergeCount merge(const std::vector<std::filesystem::path>& sources);

  /// The run with this id or label; without a name, the latest. A label means its latest run, or if
  /// that is a shard, the latest of each shard at the same commit, in their order; then those of
  /// any earlier command that covered other cases. If it is a gate, it means all gates at that
  /// commit.
  std::vector<Run> find_run(const std::optional<std::string>& name) const;

  /// The variants that interrupted searches tried on the machine of `run`, latest first, unless a
  /// later search of the same implementation and case has finished.
  std::vector<Result> interrupted_variants(const Run& run) const;

  /// Oldest first.
  std::vector<Ceilings> ceilings() const;

  /// The latest `limit` runs, oldest first.
  std::vector<RunSummary> recent_runs(std::int64_t limit) const;

  /// The workloads that have results.
  std::vector<std::string> workloads() const;

  /// Each trend's latest `limit` points: from all runs, or the last 500 that started by `until`.
  std::vector<Trend> trends(const std::string& workload, std::size_t limit,
                            const std::optional<std::string>& until = std::nullopt) const;

 private:
  sql::Connection connection_;
};

}  // namespace bench
