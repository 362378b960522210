#include "reports/standings.hpp"

#include <algorithm>

#include "harness/analysis/statistics.hpp"
#include "reports/case_id.hpp"

namespace bench {
namespace {

bool belongs_with(const Result& result, std::span<const Result> others) {
  const auto conflicts = [&](const Result& other) {
    const bool both_have_inputs = !other.inputs.empty() && !result.inputs.empty();
    return other.impl == result.impl || (both_have_inputs && other.inputs != result.inputs);
  };
  return case_id(result) == case_id(others.front()) && std::ranges::none_of(others, conflicts);
}

/// The intervals describe one process each, and the next process may differ by a few per cent.
bool is_clearly_ahead(const Result& first, const Result& second) {
  constexpr double kBetweenProcesses = 1.03;
  const bool overlap =
      first.interval_s && second.interval_s && first.interval_s->high >= second.interval_s->low;
  return !overlap && *second.median_s > kBetweenProcesses * *first.median_s;
}

}  // namespace

Standings rank(std::span<const Result> results, const Facts& machine,
               std::span<const Ceilings> ceilings, const std::optional<std::string>& baseline) {
  std::vector<const Result*> by_time;
  for (const Result& result : results) {
    if (ranked_time(result)) by_time.push_back(&result);
  }
  std::ranges::stable_sort(by_time, {}, &Result::median_s);

  std::vector<const Result*> leaders = by_time;
  std::erase_if(leaders,
                [&](const Result* one) { return is_clearly_ahead(*by_time.front(), *one); });

  Standings standings;
  for (const Result* result : by_time) {
    if (!baseline || result->impl == *baseline) standings.baseline = result;
  }
  for (const Result& result : results) {
    Standing& row = standings.rows.emplace_back(Standing{&result});
    row.warnings = result.warnings;
    if (!ranked_time(result)) continue;
    if (standings.baseline) row.speed_up = *standings.baseline->median_s / *result.median_s;
    const bool leads = std::ranges::count(leaders, &result) > 0;
    row.is_fastest = leads && leaders.size() == 1 && by_time.size() > 1;
    row.is_tied = leads && leaders.size() > 1;
    row.ceilings = ceilings_for(result, machine, ceilings);
    if (row.ceilings) row.share = share_of_ceiling(result, *row.ceilings);
    if (row.share && !row.share->warning.empty()) row.warnings.push_back(row.share->warning);
  }
  return standings;
}

std::vector<std::span<const Result>> split_into_cases(std::span<const Result> results) {
  std::vector<std::span<const Result>> cases;
  while (!results.empty()) {
    std::size_t count = 1;
    while (count < results.size() && belongs_with(results[count], results.first(count))) ++count;
    cases.push_back(results.first(count));
    results = results.subspan(count);
  }
  return cases;
}

std::optional<double> ranked_time(const Result& result) {
  return result.status == Status::ok ? result.median_s : std::nullopt;
}

std::optional<double> mean_time(const Result& result) {
  return result.samples_s.empty() ? std::nullopt : std::optional(mean(result.samples_s));
}

std::optional<double> transfer_time(const Result& result) {
  if (!result.upload_s && !result.download_s) return std::nullopt;
  return result.upload_s.value_or(0) + result.download_s.value_or(0);
}

const Named<InputRecord>& inputs_of(const Standings& standings) {
  for (const Standing& row : standings.rows) {
    if (!row.result->inputs.empty()) return row.result->inputs;
  }
  return standings.rows.front().result->inputs;
}

}  // namespace bench
