#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <tuple>

#include "harness/core/text.hpp"
#include "reports/inspection.hpp"
#include "reports/table.hpp"
#include "reports/text.hpp"

namespace bench {
namespace {

using namespace inspect;

constexpr std::size_t kMostLinesShown = 6;

std::string size_text(std::int64_t bytes) { return bytes_text(static_cast<double>(bytes)); }

/// "132", or "32x8" where more than one extent is used.
std::string extents_text(const std::array<int, 3>& extents) {
  std::string text = std::to_string(extents[0]);
  if (extents[1] > 1 || extents[2] > 1) text += fmt::format("x{}", extents[1]);
  if (extents[2] > 1) text += fmt::format("x{}", extents[2]);
  return text;
}

/// A library's template arguments can fill a screen.
std::string short_name(const std::string& name) {
  const std::size_t arguments = name.find('<');
  if (name.size() <= 48 || arguments == std::string::npos) return name;
  return name.substr(0, arguments) + "<...>";
}

Table kernel_table(const std::vector<CompiledKernel>& kernels) {
  Table table{
      .columns = {{"kernel"}, {"for"}, {"registers", true}, {"local", true}, {"spills", true}}};
  for (const CompiledKernel& kernel : kernels) {
    table.rows.push_back(
        {{short_name(kernel.name), fmt::format("sm_{}", kernel.architecture),
          kernel.registers ? std::to_string(*kernel.registers) : "", size_text(kernel.local_bytes),
          kernel.spill_bytes ? size_text(*kernel.spill_bytes) : ""}});
  }
  return table;
}

/// Groups the events that have the same key, in the order in which each first appears.
template <class Event, class KeyOf>
std::vector<std::vector<Event>> grouped(const std::vector<Event>& events, KeyOf key_of) {
  std::vector<std::vector<Event>> groups;
  for (const Event& event : events) {
    const auto group = std::ranges::find_if(
        groups, [&](const auto& members) { return key_of(members.front()) == key_of(event); });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(event);
  }
  return groups;
}

template <class Event, class Value>
Value total_of(const std::vector<Event>& events, Value Event::* member) {
  Value total = 0;
  for (const Event& event : events) total += event.*member;
  return total;
}

Table launch_table(const std::vector<Launch>& launches) {
  Table table{.columns = {{"launch"},
                          {"time", true},
                          {"grid", true},
                          {"block", true},
                          {"regs", true},
                          {"shared", true},
                          {"occupancy", true}}};
  const auto shape_of = [](const Launch& launch) {
    return std::tie(launch.symbol, launch.grid, launch.block, launch.shared_bytes);
  };
  for (const std::vector<Launch>& alike : grouped(launches, shape_of)) {
    const Launch longest = std::ranges::max(alike, {}, &Launch::seconds);
    Table::Row& row = table.rows.emplace_back();
    row.cells = {short_name(longest.name),          seconds_text(total_of(alike, &Launch::seconds)),
                 extents_text(longest.grid),        extents_text(longest.block),
                 std::to_string(longest.registers), size_text(longest.shared_bytes),
                 percent_text(longest.occupancy)};
    if (alike.size() == 1) continue;
    row.notes.push_back(
        {fmt::format("{} launches, the longest {}", alike.size(), seconds_text(longest.seconds))});
  }
  return table;
}

Table copy_table(const std::vector<Copy>& copies) {
  Table table{.columns = {{"copy"}, {"count", true}, {"time", true}, {"size", true}}};
  for (const auto& alike : grouped(copies, [](const Copy& copy) { return copy.kind; })) {
    table.rows.push_back({{join(split(alike.front().kind, '_'), " "), std::to_string(alike.size()),
                           seconds_text(total_of(alike, &Copy::seconds)),
                           size_text(total_of(alike, &Copy::bytes))}});
  }
  return table;
}

/// As a compiler shows a place, so that editors can jump to it. The source may be gone by now.
std::string source_text(const SourceLine& place) {
  const std::string near =
      std::filesystem::path(place.file).lexically_relative(std::filesystem::current_path());
  const bool is_near = !near.empty() && !near.starts_with("..");
  std::string text = fmt::format("  {}:{}\n", one_line(is_near ? near : place.file), place.line);

  std::ifstream source(place.file);
  std::string line;
  for (int number = 1; number <= place.line; ++number) {
    if (!std::getline(source, line)) return text;
  }
  for (const std::string& part : wrapped(one_line(trim(line)), 76)) text += "    " + part + "\n";
  return text;
}

std::string warning_text(const Warning& warning, bool colour) {
  const std::string subject = warning.kernel.empty() ? "" : short_name(warning.kernel) + ": ";
  std::string text = terminal_text("warning: " + subject + warning.message, Tone::doubtful, colour);
  const std::size_t shown = std::min(warning.lines.size(), kMostLinesShown);
  for (std::size_t i = 0; i < shown; ++i) text += source_text(warning.lines[i]);
  if (shown == warning.lines.size()) return text;
  return text + "  and " + count_text(warning.lines.size() - shown, "more line") + "\n";
}

}  // namespace

std::string inspection_text(const Inspection& inspection, const std::string& title, bool colour) {
  const Result& result = inspection.result;
  std::vector<std::string> parts;
  const auto add_table = [&](const Table& table) {
    if (!table.rows.empty()) parts.push_back(terminal_table(table, colour));
  };
  add_table(kernel_table(inspection.kernels));
  if (inspection.trace) {
    add_table(launch_table(inspection.trace->launches));
    add_table(copy_table(inspection.trace->copies));
  }
  for (const Warning& warning : inspection.warnings) parts.push_back(warning_text(warning, colour));

  std::string ending;
  if (result.status != Status::ok) {
    ending = terminal_text(to_string(result.status) + ": " + result.message, Tone::bad, colour);
  } else if (inspection.warnings.empty()) {
    ending = terminal_text("no warnings", Tone::good, colour);
  }
  for (const std::string& note : inspection.notes)
    ending += terminal_text(note, Tone::faint, colour);
  if (!ending.empty()) parts.push_back(ending);

  const std::string precision = result.precision ? ", " + to_string(*result.precision) : "";
  return terminal_text(result.impl + " on " + title + precision, Tone::plain, colour) +
         join(parts, "\n");
}

}  // namespace bench
