#include "reports/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/core/text.hpp"
#include "reports/case_id.hpp"
#include "reports/history.hpp"
#include "reports/json.hpp"
#include "reports/run_text.hpp"
#include "reports/text.hpp"

namespace bench {
namespace {

constexpr const char* kPage =
#include "embedded/page.html"
    ;
constexpr const char* kStyle =
#include "embedded/page.css"
    ;
constexpr const char* kScript =
#include "embedded/page.js"
    ;

/// Enough for the shape of a distribution, and few enough to keep the page small.
constexpr std::size_t kMostQuantiles = 200;

std::vector<double> quantiles(std::vector<double> samples) {
  std::ranges::sort(samples);
  if (samples.size() <= kMostQuantiles) return samples;
  std::vector<double> chosen(kMostQuantiles);
  for (std::size_t rank = 0; rank < kMostQuantiles; ++rank) {
    chosen[rank] = samples[rank * (samples.size() - 1) / (kMostQuantiles - 1)];
  }
  return chosen;
}

Json trend_of(const Result& result, const Run& run, const Report& report) {
  const auto found = std::ranges::find_if(report.trends, [&](const Trend& trend) {
    const Result& latest = trend.latest;
    return trend.points.back().run_id == run.id && latest.impl == result.impl &&
           latest.tolerance == result.tolerance && latest.cache == result.cache &&
           case_id(latest) == case_id(result) && latest.inputs == result.inputs;
  });
  return found == report.trends.end() ? Json() : json_of(*found);
}

Json case_data(const RankedCase& ranked, const Report& report) {
  Json results = Json::array();
  for (const Standing& row : ranked.standings.rows) {
    Json result = json_of(row, *ranked.run);
    result.erase("samples_s");
    result["sample_count"] = row.result->samples_s.size();
    result["quantiles_s"] = quantiles(row.result->samples_s);
    result["ceilings"] = row.ceilings ? json_of(*row.ceilings) : Json();
    result["trend"] = trend_of(*row.result, *ranked.run, report);
    results.push_back(std::move(result));
  }
  return {{"name", ranked.name}, {"hardware", hardware_text(*ranked.run)}, {"results", results}};
}

Json section_data(const Section& section, const Report& report) {
  Json data{{"name", run_name(section.parts)},
            {"caveats", run_caveats(section.parts)},
            {"runs", Json::array()},
            {"cases", Json::array()},
            {"summaries", json_of(section.summaries)},
            {"verdicts", Json::array()}};
  std::vector<CaseId> gated;
  for (const Run& run : section.parts) {
    data["runs"].push_back(json_of(run));
    for (const Comparison& comparison : run.comparisons) {
      data["verdicts"].push_back(json_of(comparison, run));
      gated.push_back(case_id(comparison));
    }
  }
  std::size_t index = 0;
  for (const std::string& name : short_names(gated)) data["verdicts"][index++]["name"] = name;
  for (const RankedCase& ranked : section.cases) data["cases"].push_back(case_data(ranked, report));
  return data;
}

Json searches_data(const std::vector<Search>& searches) {
  std::vector<CaseId> ids;
  Json data = Json::array();
  for (const Search& search : searches) {
    Json variants = Json::array();
    for (const Result& variant : search.variants) {
      variants.push_back({{"knobs", json_of(variant.knobs)},
                          {"status", to_string(variant.status)},
                          {"placing", to_string(*variant.placing)},
                          {"median_s", or_null(variant.median_s)},
                          {"reason", reason_text(variant)},
                          {"command", variant.placing == Placing::best ? variant.command : ""}});
    }
    ids.push_back(case_id(search.variants.front()));
    data.push_back({{"impl", search.variants.front().impl}, {"variants", variants}});
  }
  std::size_t index = 0;
  for (const std::string& name : short_names(ids)) data[index++]["name"] = name;
  return data;
}

}  // namespace

std::string html_report(const Report& report) {
  Json data{{"baseline", or_null(report.baseline)},
            {"sections", Json::array()},
            {"searches", searches_data(report.searches)}};
  std::vector<std::string> names;
  for (const Section& section : sections_of(report)) {
    data["sections"].push_back(section_data(section, report));
    names.push_back(run_name(section.parts));
  }
  // Without a '<', no text in the data can end its script element.
  const std::string inert_data = join(split(json_text(data, -1), '<'), "\\u003c");
  return fmt::format(fmt::runtime(kPage), fmt::arg("title", markup_escaped(join(names, ", "))),
                     fmt::arg("style", kStyle), fmt::arg("data", inert_data),
                     fmt::arg("script", kScript));
}

}  // namespace bench
