#include "reports/table.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>

#include "harness/core/text.hpp"
#include "reports/text.hpp"

namespace bench {
namespace {

constexpr std::size_t kScreenWidth = 80;
constexpr std::size_t kGap = 2;
constexpr std::size_t kNarrowestText = 6;

std::string cell_at(const Table::Row& row, std::size_t column) {
  return column < row.cells.size() ? row.cells[column] : "";
}

Table without_empty_columns(const Table& table) {
  Table kept = table;
  kept.columns.clear();
  for (Table::Row& row : kept.rows) row.cells.clear();
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const auto is_blank = [&](const Table::Row& row) { return cell_at(row, column).empty(); };
    if (std::ranges::all_of(table.rows, is_blank)) continue;
    kept.columns.push_back(table.columns[column]);
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      kept.rows[row].cells.push_back(one_line(cell_at(table.rows[row], column)));
    }
  }
  return kept;
}

std::string painted(const std::string& line, const char* code, bool colour) {
  if (!colour || *code == '\0') return line + "\n";
  return "\x1b[" + std::string(code) + "m" + line + "\x1b[0m\n";
}

const char* code_of(Tone tone) {
  return std::array{"", "2", "32", "33", "31"}.at(static_cast<std::size_t>(tone));
}

std::string paragraph(const std::string& text, std::size_t indent, const char* code, bool colour) {
  std::string lines;
  for (const std::string& line : wrapped(text, kScreenWidth - indent)) {
    lines += painted(std::string(indent, ' ') + line, code, colour);
  }
  return lines;
}

/// Text with nothing but empty cells after it runs on into them, like "unavailable" under "status".
bool runs_on(const Table& table, const Table::Row& row, std::size_t column) {
  const auto rest = std::span(row.cells).subspan(column + 1);
  return !table.columns[column].is_number && !rest.empty() &&
         std::ranges::all_of(rest, &std::string::empty);
}

std::vector<std::size_t> column_widths(const Table& table) {
  std::vector<std::size_t> widths;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    std::size_t width = width_of(table.columns[column].heading);
    for (const Table::Row& row : table.rows) {
      if (!runs_on(table, row, column)) width = std::max(width, width_of(row.cells[column]));
    }
    widths.push_back(width);
  }
  while (std::reduce(widths.begin(), widths.end(), kGap * widths.size()) > kScreenWidth) {
    std::size_t* widest = nullptr;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (table.columns[column].is_number || widths[column] <= kNarrowestText) continue;
      if (widest == nullptr || widths[column] > *widest) widest = &widths[column];
    }
    if (widest == nullptr) break;
    --*widest;
  }
  return widths;
}

std::string terminal_row(const Table& table, const std::vector<std::size_t>& widths, Table::Row row,
                         bool colour) {
  std::string text;
  // A line of its own spares a long name from being cut in two.
  const auto is_too_long = [&](const std::string& word) { return width_of(word) > widths[0]; };
  if (!widths.empty() && std::ranges::any_of(split(row.cells[0], ' '), is_too_long)) {
    text = paragraph(std::exchange(row.cells[0], ""), kGap, code_of(row.tone), colour);
  }
  std::vector<std::string> lines(1);
  std::size_t start = kGap;
  for (std::size_t column = 0; column < widths.size(); start += widths[column++] + kGap) {
    const std::size_t room = runs_on(table, row, column) ? kScreenWidth - start : widths[column];
    const std::vector<std::string> parts = wrapped(row.cells[column], room);
    lines.resize(std::max(lines.size(), parts.size()));
    for (std::size_t line = 0; line < parts.size(); ++line) {
      const std::size_t slack = room - width_of(parts[line]);
      const std::size_t at = start + (table.columns[column].is_number ? slack : 0);
      lines[line] += std::string(at - width_of(lines[line]), ' ') + parts[line];
    }
  }
  for (const std::string& line : lines) text += painted(line, code_of(row.tone), colour);
  for (const Table::Note& note : row.notes) {
    text += paragraph(note.text, 2 * kGap, code_of(note.tone), colour);
  }
  return text;
}

Table::Row heading_row(const Table& table) {
  Table::Row row{.tone = Tone::faint};
  for (const Table::Column& column : table.columns) row.cells.push_back(column.heading);
  return row;
}

std::string markdown_row(const std::vector<std::string>& cells) {
  return "| " + join(cells, " | ") + " |\n";
}

}  // namespace

std::string terminal_table(const Table& table, bool colour) {
  const Table shown = without_empty_columns(table);
  const std::vector<std::size_t> widths = column_widths(shown);
  std::string text = paragraph(shown.title, 0, "1", colour);
  text += paragraph(shown.subtitle, 0, code_of(Tone::faint), colour);
  text += terminal_row(shown, widths, heading_row(shown), colour);
  for (const Table::Row& row : shown.rows) text += terminal_row(shown, widths, row, colour);
  return text;
}

std::string terminal_text(const std::string& text, Tone tone, bool colour) {
  return paragraph(text, 0, code_of(tone), colour);
}

std::string markdown_table(const Table& table) {
  Table noted = table;
  noted.columns.push_back({"notes"});
  for (Table::Row& row : noted.rows) {
    std::vector<std::string> notes;
    notes.reserve(row.notes.size());
    for (const Table::Note& note : row.notes) notes.push_back(note.text);
    row.cells.resize(table.columns.size());
    row.cells.push_back(join(notes, "; "));
  }
  const Table shown = without_empty_columns(noted);

  std::string text;
  if (!shown.title.empty()) text += "### " + markdown_escaped(shown.title) + "\n\n";
  if (!shown.subtitle.empty()) text += "<sub>" + markdown_escaped(shown.subtitle) + "</sub>\n\n";
  std::vector<std::string> headings;
  std::vector<std::string> rules;
  for (const Table::Column& column : shown.columns) {
    headings.push_back(markdown_escaped(column.heading));
    rules.emplace_back(column.is_number ? "--:" : "---");
  }
  text += markdown_row(headings) + markdown_row(rules);
  for (const Table::Row& row : shown.rows) {
    std::vector<std::string> cells;
    cells.reserve(row.cells.size());
    for (const std::string& cell : row.cells) cells.push_back(markdown_escaped(cell));
    const bool stands_out = row.tone == Tone::good || row.tone == Tone::bad;
    if (stands_out) cells[0] = "<b>" + cells[0] + "</b>";
    if (row.tone == Tone::bad) cells[0] = "❌ " + cells[0];
    text += markdown_row(cells);
  }
  return text;
}

}  // namespace bench
