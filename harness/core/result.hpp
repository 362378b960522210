#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/cache.hpp"
#include "harness/core/dtype.hpp"
#include "harness/core/params.hpp"

namespace bench {

/// Only `ok` is ever ranked or compared.
enum class Status { ok, wrong, crashed, timeout, unsupported, unavailable };

std::string to_string(Status status);
Status parse_status(std::string_view name);

/// The implementation ran and did harm, as against not running at all.
constexpr bool is_failure(Status status) {
  return status == Status::wrong || status == Status::crashed || status == Status::timeout;
}

/// How a variant fared in `bench tune`. `tied` cannot be told apart from `best`.
enum class Placing { tried, tied, best };

std::string to_string(Placing placing);
Placing parse_placing(std::string_view name);

struct Interval {
  double low = 0;
  double high = 0;
};

/// Which data a result is about.
struct InputRecord {
  /// The user's file; empty if generated.
  std::string file;
  /// Type and shape: "f32[1024, 16]".
  std::string spec;
  /// XXH3-64 of the elements, in hexadecimal.
  std::string hash;

  bool operator==(const InputRecord&) const = default;
};

/// One implementation on one case. Times are in seconds.
struct Result {
  std::string workload;
  std::string impl;
  std::string device;
  std::string preset;
  std::optional<DType> precision;
  Params params;
  /// The CPU threads that the case allowed.
  int threads = 1;
  double tolerance = 1;
  /// Empty for the device's usual one.
  std::optional<Cache> cache;
  /// Empty if the case ended before its inputs were made.
  Named<InputRecord> inputs;

  Status status = Status::ok;
  std::string message;
  /// Reasons to doubt an `ok` result.
  std::vector<std::string> warnings;
  /// The algorithm that the implementation says it chose, if it says.
  std::string path;

  /// Empty unless `ok`: a time is never kept without the proof that the answer was right.
  std::vector<double> samples_s;
  std::optional<double> median_s;
  /// Holds the true median with 95% confidence. Empty with too few samples to say.
  std::optional<Interval> interval_s;
  std::optional<double> setup_s;
  std::optional<double> first_call_s;
  /// Inputs to the device and outputs back. Empty on the CPU.
  std::optional<double> upload_s;
  std::optional<double> download_s;
  /// The host's time inside a GPU call. This and the clock are medians over the samples.
  std::optional<double> host_s;
  std::optional<double> gpu_clock_hz;
  std::vector<std::string> throttle_reasons;
  /// On its device, beyond the inputs and outputs.
  std::optional<double> peak_memory_bytes;

  /// The workload's declared work; see Cost.
  double bytes = 0;
  double flops = 0;

  /// See Verdict. Empty if no output was checked; the ratio may be infinite.
  std::optional<double> max_error;
  std::optional<double> error_ratio;
  std::optional<double> checked_fraction;
  /// Only where bench derived the tolerance.
  std::optional<double> error_multiple;
  /// The calls that were checked, and those among them whose very outputs met the reference. The
  /// second is less only where outputs vary, and judging them all would take too long.
  std::optional<std::int64_t> calls;
  std::optional<std::int64_t> judged_calls;

  /// A plug-in's compiler and flags, or a peer's versions; and Case::definition.
  Facts build;
  Params knobs;
  /// Only from `bench tune`, whose run holds many variants of one implementation on one case.
  std::optional<Placing> placing;
  /// A shell line that repeats this result alone.
  std::string command;
};

enum class GateVerdict { same, faster, added, slower, failed, removed, inconclusive, skipped };

std::string to_string(GateVerdict verdict);
GateVerdict parse_gate_verdict(std::string_view name);

constexpr bool is_regression(GateVerdict verdict) {
  return verdict == GateVerdict::slower || verdict == GateVerdict::failed ||
         verdict == GateVerdict::removed;
}

/// What the gate found for one implementation on one case.
struct Comparison {
  std::string workload;
  std::string impl;
  std::string device;
  std::string preset;
  std::optional<DType> precision;
  Params params;
  int threads = 1;
  double tolerance = 1;
  std::optional<Cache> cache;
  /// What `--baseline` named, and its commit if it is a ref or a checkout.
  std::string baseline;
  std::optional<std::string> baseline_commit;

  GateVerdict verdict = GateVerdict::inconclusive;
  std::string message;
  /// The change that matters, as a fraction: 0.03 is 3%.
  double threshold = 0;
  /// Candidate time over baseline time. Empty unless both sides were measured.
  std::optional<double> ratio;
  /// Allows for the gate's repeated looks and its number of comparisons.
  std::optional<Interval> interval;
  /// Medians of all calls.
  std::optional<double> baseline_s;
  std::optional<double> candidate_s;
  /// The raw evidence: one ratio for each pair of fresh workers.
  std::vector<double> pair_ratios;
  /// What the verdict cost.
  double elapsed_s = 0;
  /// A shell line that repeats this comparison alone.
  std::string command;
};

/// The one that a Result or a Comparison was measured with.
template <class Record>
Cache cache_of(const Record& record) {
  return record.cache.value_or(usual_cache(record.device));
}

/// One invocation of `bench run`, `bench tune` or `bench gate`.
struct Run {
  /// Within one database.
  std::int64_t id = 0;
  /// Random, and so the same run in every database that it is merged into.
  std::string uid;
  std::optional<std::string> label;
  /// UTC, as "2026-01-31T12:00:00.000Z".
  std::string started_at;
  /// False while it runs, and for good if it was interrupted.
  bool finished = false;
  std::string command;
  /// "I/N".
  std::optional<std::string> shard;
  /// Of the working directory.
  std::optional<std::string> git_commit;
  bool git_dirty = false;
  /// host, os, cpu, cpu_cores, memory; with a GPU also gpu, gpu_memory, gpu_arch, cuda_driver.
  Facts machine;
  /// version, compiler, flags, build_type; with CUDA also cuda_compiler, cuda_architectures.
  Facts build;
  std::vector<Result> results;
  /// The gate's verdicts. A run has these or results, never both.
  std::vector<Comparison> comparisons;
};

}  // namespace bench
