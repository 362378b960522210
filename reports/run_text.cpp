#include "reports/run_text.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "harness/analysis/shards.hpp"
#include "harness/core/text.hpp"
#include "reports/text.hpp"

namespace bench {
namespace {

template <class Describe>
std::vector<std::string> distinct(std::span<const Run> parts, const Describe& describe) {
  std::vector<std::string> texts;
  for (const Run& run : parts) {
    std::string text = describe(run);
    if (std::ranges::find(texts, text) == texts.end()) texts.push_back(std::move(text));
  }
  return texts;
}

template <class Outcome>
std::string tally(const std::map<Outcome, std::size_t>& counts, std::string_view noun) {
  std::size_t total = 0;
  std::vector<std::string> parts;
  for (const auto& [outcome, count] : counts) {
    total += count;
    parts.push_back(std::to_string(count) + " " + to_string(outcome));
  }
  return count_text(total, noun) + (parts.empty() ? "" : ": " + join(parts, ", "));
}

}  // namespace

std::string run_name(std::span<const Run> parts) {
  const auto ids = distinct(parts, [](const Run& run) { return std::to_string(run.id); });
  const std::string numbers = (ids.size() == 1 ? "run " : "runs ") + join(ids, ", ");
  return parts.front().label ? *parts.front().label + " (" + numbers + ")" : numbers;
}

std::string run_context(std::span<const Run> parts) {
  const Run& first = *std::ranges::min_element(parts, {}, &Run::started_at);
  std::string text = minute_text(first.started_at) + " UTC";
  if (first.git_commit) text += ", commit " + commit_text(first.git_commit, first.git_dirty);
  return text + ", " + join(distinct(parts, hardware_text), "; ");
}

std::vector<std::string> run_caveats(std::span<const Run> parts) {
  std::vector<std::string> caveats;
  for (const Run& run : parts) {
    if (run.finished) continue;
    caveats.push_back("Run " + std::to_string(run.id) +
                      " was interrupted or is still going, so results may be missing.");
  }
  if (const std::vector<std::string> missing = missing_shards(parts); !missing.empty()) {
    std::vector<std::string> shards =
        distinct(parts, [](const Run& run) { return run.shard.value_or(""); });
    std::erase(shards, "");
    caveats.push_back("Shards are missing: this is only " + join(shards, ", ") + ", and lacks " +
                      join(missing, ", ") + ".");
  }
  if (distinct(parts, hardware_text).size() > 1) {
    caveats.emplace_back("The shards ran on different hardware: compare times only within a case.");
  }
  return caveats;
}

std::string run_tally(std::span<const Run> parts) {
  std::map<Status, std::size_t> statuses;
  std::map<GateVerdict, std::size_t> verdicts;
  for (const Run& run : parts) {
    for (const Result& result : run.results) ++statuses[result.status];
    for (const Comparison& comparison : run.comparisons) ++verdicts[comparison.verdict];
  }
  if (verdicts.empty()) return tally(statuses, "result");
  return (statuses.empty() ? "" : tally(statuses, "result") + "; ") + tally(verdicts, "verdict");
}

GateOutcome gate_outcome(std::span<const Run> parts) {
  std::set<GateVerdict> verdicts;
  for (const Run& run : parts) {
    for (const Comparison& comparison : run.comparisons) verdicts.insert(comparison.verdict);
  }
  if (std::ranges::any_of(verdicts, is_regression)) return {"failed", "The gate failed"};
  if (verdicts.contains(GateVerdict::inconclusive)) {
    return {"inconclusive", "The gate could not decide"};
  }
  const bool has_gaps = verdicts.erase(GateVerdict::skipped) > 0 ||
                        !missing_shards(parts).empty() ||
                        !std::ranges::all_of(parts, &Run::finished);
  if (verdicts.empty()) return {"incomplete", "Nothing was compared"};
  if (has_gaps) return {"incomplete", "No regression in the part that ran"};
  return {"passed",
          verdicts == std::set{GateVerdict::added} ? "All is new, and right" : "No regression"};
}

std::string baseline_text(const Comparison& comparison) {
  const std::string commit = commit_text(comparison.baseline_commit, false);
  if (commit.empty() || comparison.baseline == comparison.baseline_commit) {
    return commit.empty() ? comparison.baseline : "commit " + commit;
  }
  return comparison.baseline + ", commit " + commit;
}

std::string hardware_text(const Run& run) {
  std::vector<std::string> models;
  for (const char* fact : {"cpu", "gpu"}) {
    if (const std::string* model = run.machine.find(fact)) models.push_back(*model);
  }
  return join(models, ", ");
}

std::string commit_text(const std::optional<std::string>& commit, bool dirty) {
  return commit ? commit->substr(0, 7) + (dirty ? "+" : "") : "";
}

std::string minute_text(const std::string& timestamp) {
  std::string text = timestamp.substr(0, 16);
  std::ranges::replace(text, 'T', ' ');
  return text;
}

}  // namespace bench
