#include "reports/searches.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "harness/core/text.hpp"
#include "reports/case_id.hpp"
#include "reports/result_tables.hpp"
#include "reports/text.hpp"

namespace bench {
namespace {

constexpr std::size_t kRightOnesShown = 8;
constexpr std::size_t kFailuresShown = 6;

auto order_of(const Result& variant) {
  return std::tuple(variant.placing != Placing::best, variant.placing != Placing::tied,
                    variant.status != Status::ok, variant.median_s, !failed_check(variant),
                    !is_failure(variant.status));
}

Table::Row variant_row(const Result& variant, const Result& first) {
  const bool is_placed = variant.placing != Placing::tried;
  Table::Row row{{join(assignments(variant.knobs), " "),
                  is_placed ? to_string(*variant.placing) : to_string(variant.status)}};
  if (!variant.median_s) {
    row.tone = is_failure(variant.status) ? Tone::bad : Tone::faint;
    row.notes.push_back({reason_text(variant), row.tone});
    return row;
  }
  const double time = *variant.median_s;
  row.cells.insert(row.cells.end(),
                   {seconds_text(time), interval_text(time, variant.interval_s),
                    !is_placed && &variant != &first ? change_text(time / *first.median_s) : ""});
  if (!is_placed) return row;
  row.tone = Tone::good;
  for (const std::string& warning : variant.warnings) {
    row.notes.push_back({"warning: " + warning, Tone::doubtful});
  }
  return row;
}

std::string tally_of(const Search& search) {
  std::map<Status, std::size_t> counts;
  for (const Result& variant : search.variants) ++counts[variant.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) {
    parts.push_back(std::to_string(count) + " " + to_string(status));
  }
  return count_text(search.variants.size(), "variant") + " tried: " + join(parts, ", ");
}

}  // namespace

Search search_of(std::span<const Result> variants, std::int64_t run_id) {
  Search search{run_id, {variants.begin(), variants.end()}};
  std::ranges::stable_sort(search.variants, {}, order_of);
  return search;
}

std::vector<Search> take_searches(Run& run) {
  std::vector<Search> searches;
  std::vector<Result> kept;
  for (auto first = run.results.begin(); first != run.results.end();) {
    if (!first->placing) {
      kept.push_back(std::move(*first++));
      continue;
    }
    const auto end = std::find_if(first, run.results.end(), [&](const Result& other) {
      return !other.placing || other.impl != first->impl || case_id(other) != case_id(*first) ||
             other.inputs != first->inputs;
    });
    kept.push_back(searches.emplace_back(search_of({first, end}, run.id)).variants.front());
    first = end;
  }
  run.results = std::move(kept);
  return searches;
}

Table search_table(const Search& search) {
  const Result& first = search.variants.front();
  std::vector<std::string> terms = assignments(settings_of(case_id(first)));
  if (first.tolerance != 1) terms.push_back(tolerance_text(first.tolerance));
  if (first.cache) terms.push_back(cache_text(*first.cache));
  Table table{family_name(case_id(first)) + " " + first.impl,
              tally_of(search) + "; " + join(terms, " "),
              {{"knobs"}, {"status"}, {"median", true}, {"interval", true}, {"to best", true}}};
  std::size_t right = 0, failed = 0;
  for (const Result& variant : search.variants) {
    const bool is_shown =
        variant.median_s ? ++right <= kRightOnesShown : ++failed <= kFailuresShown;
    if (is_shown) table.rows.push_back(variant_row(variant, first));
  }
  if (failed > kFailuresShown) {
    table.rows.back().notes.push_back(
        {"and " + std::to_string(failed - kFailuresShown) + " more; HTML, JSON and CSV have all"});
  }
  return table;
}

bool failed_check(const Result& variant) {
  return variant.message.starts_with("fails bench check");
}

std::string reason_text(const Result& variant) {
  if (!variant.message.starts_with("it does not compile:")) return variant.message;
  const std::vector<std::string> lines = split(variant.message, '\n');
  for (const std::string& line : lines) {
    const std::size_t error = line.find("error:");
    if (error != std::string::npos) return lines.front() + line.substr(error + 6);
  }
  return lines.front() + " " + lines.back();
}

}  // namespace bench
