#include "reports/summary.hpp"

#include <algorithm>
#include <cmath>

#include "reports/case_id.hpp"

namespace bench {
namespace {

using CaseResults = std::span<const Result>;

/// The workload, and whatever is swept: what differs between its cases at one preset.
std::vector<std::string> summary_names(std::span<const CaseResults> cases) {
  std::vector<CaseId> ids;
  for (const CaseResults results : cases) {
    CaseId& id = ids.emplace_back(case_id(results.front()));
    Params settings;
    if (id.precision) settings.set("precision", to_string(*id.precision));
    settings.update(id.params);
    id.params = settings;
    id.precision.reset();
  }
  std::vector<std::string> names = short_names(ids);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    names[i].replace(0, family_name(ids[i]).size(), ids[i].workload);
  }
  return names;
}

Summary::Row row_of(const std::string& impl, const Named<CaseResults>& by_preset) {
  Summary::Row row{.impl = impl, .tolerance = 0};
  double log_sum = 0;
  for (const auto& [preset, results] : by_preset) {
    const auto found = std::ranges::find(results, impl, &Result::impl);
    if (found != results.end()) row.tolerance = std::max(row.tolerance, found->tolerance);
    if (const auto time = found != results.end() ? ranked_time(*found) : std::nullopt) {
      log_sum += std::log(*time);
    } else {
      row.missing.push_back(preset);
    }
  }
  if (row.missing.empty()) row.geomean_s = std::exp(log_sum / by_preset.size());
  return row;
}

Summary summary_of(const std::string& name, const Named<CaseResults>& by_preset,
                   const std::optional<std::string>& baseline) {
  Summary summary{by_preset.begin()->second.front().workload, name, by_preset.names()};
  std::optional<double> baseline_s;
  for (const auto& [preset, results] : by_preset) {
    for (const Result& result : results) {
      if (std::ranges::count(summary.rows, result.impl, &Summary::Row::impl) > 0) continue;
      const Summary::Row& row = summary.rows.emplace_back(row_of(result.impl, by_preset));
      if (!baseline || row.impl == *baseline) baseline_s = std::max(baseline_s, row.geomean_s);
    }
  }
  for (Summary::Row& row : summary.rows) {
    if (baseline_s && row.geomean_s) row.speed_up = *baseline_s / *row.geomean_s;
  }
  return summary;
}

}  // namespace

std::vector<Summary> summarise(std::span<const CaseResults> cases,
                               const std::optional<std::string>& baseline) {
  const std::vector<std::string> names = summary_names(cases);
  Named<Named<CaseResults>> groups;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (!groups.contains(names[i])) groups.set(names[i], {});
    groups.at(names[i]).set(cases[i].front().preset, cases[i]);
  }
  std::vector<Summary> summaries;
  for (const auto& [name, by_preset] : groups) {
    if (by_preset.size() > 1) summaries.push_back(summary_of(name, by_preset, baseline));
  }
  return summaries;
}

}  // namespace bench
