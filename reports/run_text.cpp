#include "reports/run_text.hpp"

#include <algorithm>
#include <map>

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
  if (parts.front().shard) {
    const auto shards = distinct(parts, [](const Run& run) { return *run.shard; });
    if (split(shards.front(), '/').back() != std::to_string(shards.size())) {
      caveats.push_back("Shards are missing: this is only " + join(shards, ", ") + ".");
    }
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
