#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/core/result.hpp"

// Words about a run, given as its parts: itself alone, or its shards.

namespace bench {

/// "run 7", "nightly (run 7)", "nightly (runs 7, 8)".
std::string run_name(std::span<const Run> parts);

/// When, at which commit, and on what.
std::string run_context(std::span<const Run> parts);

/// What a reader must not miss: an interruption, missing shards, shards on unlike machines.
std::vector<std::string> run_caveats(std::span<const Run> parts);

/// "12 results: 10 ok, 2 wrong", or the same of verdicts.
std::string run_tally(std::span<const Run> parts);

/// One verdict on a whole gate.
struct GateOutcome {
  /// passed, failed, inconclusive, or incomplete where something was skipped.
  std::string word;
  std::string headline;
};
GateOutcome gate_outcome(std::span<const Run> parts);

/// "origin/main, commit 1a2b3c4".
std::string baseline_text(const Comparison& comparison);

/// "AMD EPYC 9654, NVIDIA H100".
std::string hardware_text(const Run& run);

/// "1a2b3c4", with "+" if there were uncommitted changes. Empty without a commit.
std::string commit_text(const std::optional<std::string>& commit, bool dirty);

/// "2026-01-31 12:00".
std::string minute_text(const std::string& timestamp);

}  // namespace bench
