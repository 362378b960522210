#include "reports/terminal.hpp"

#include <unistd.h>

#include <cstdlib>

#include "harness/core/text.hpp"
#include "reports/result_tables.hpp"
#include "reports/run_text.hpp"

namespace bench {
namespace {

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

}  // namespace

std::string case_table(std::span<const Result> results, const Facts& machine,
                       std::span<const Ceilings> ceilings, bool colour) {
  if (results.empty()) return "";
  return terminal_table(standings_table(rank(results, machine, ceilings, std::nullopt)), colour);
}

std::string summary_tables(std::span<const Result> results, bool colour) {
  std::string text;
  for (const Summary& summary : summarise(split_into_cases(results), std::nullopt)) {
    text += terminal_table(summary_table(summary), colour) + "\n";
  }
  const std::vector<FastP> scores = fast_p(split_into_cases(results));
  return scores.empty() ? text : text + terminal_table(fast_p_table(scores), colour) + "\n";
}

std::string gate_table(std::span<const Comparison> comparisons, bool colour) {
  return comparisons.empty() ? "" : terminal_table(verdict_table(comparisons), colour);
}

std::string terminal_report(const Report& report) {
  std::vector<std::string> blocks;
  for (const Section& section : sections_of(report)) {
    std::string head = terminal_text(run_name(section.parts) + ", " + run_tally(section.parts),
                                     Tone::plain, report.colour) +
                       terminal_text(run_context(section.parts), Tone::faint, report.colour);
    for (const std::string& caveat : run_caveats(section.parts)) {
      head += terminal_text(caveat, Tone::doubtful, report.colour);
    }
    blocks.push_back(head);
    for (const RankedCase& ranked : section.cases) {
      blocks.push_back(terminal_table(standings_table(ranked.standings), report.colour));
    }
    for (const Summary& summary : section.summaries) {
      blocks.push_back(terminal_table(summary_table(summary), report.colour));
    }
    if (!section.fast_p.empty()) {
      blocks.push_back(terminal_table(fast_p_table(section.fast_p), report.colour));
    }
    if (!section.comparisons.empty()) {
      blocks.push_back(gate_table(section.comparisons, report.colour));
      blocks.push_back(gate_outcome(section.parts).headline + ".\n");
    }
  }
  for (const Search& search : report.searches) {
    blocks.push_back(terminal_table(search_table(search), report.colour));
  }
  return join(blocks, "\n");
}

bool stdout_takes_colour() {
  return isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty() &&
         environment("TERM") != "dumb";
}

}  // namespace bench
