#include "harness/data/formats/table/records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/core/text.hpp"

namespace bench::formats {
namespace {

std::string_view without_plus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

}  // namespace

std::optional<double> Cell::number() const {
  const std::string_view digits = without_plus(text);
  if (const std::optional<double> value = parse_real(digits)) return value;
  const std::size_t comma = digits.find(',');
  if (comma == std::string_view::npos || comma + 1 == digits.size()) return std::nullopt;
  std::string pointed(digits);
  pointed[comma] = '.';
  return parse_real(pointed);
}

std::optional<std::int64_t> Cell::integer() const { return parse_integer(without_plus(text)); }

std::optional<bool> Cell::boolean() const {
  if (text == "True" || text == "TRUE" || text == "true") return true;
  if (text == "False" || text == "FALSE" || text == "false") return false;
  return std::nullopt;
}

bool Cell::is_missing() const {
  constexpr std::array kWords{"", "NA", "N/A", "n/a", "<NA>", "#N/A", "NULL", "null", "?"};
  const bool is_formula_error =
      text.starts_with('#') && (text.ends_with('!') || text.ends_with('?'));
  return is_formula_error || std::ranges::find(kWords, text) != kWords.end();
}

std::size_t Record::count_numbers() const {
  return std::ranges::count_if(cells, [](const Cell& cell) { return cell.number().has_value(); });
}

UsageError Record::error(std::size_t column, const std::string& cause) const {
  return UsageError(fmt::format("row {}, column {}: {}", line, column + 1, cause));
}

bool RecordReader::next(Record& record) {
  record.cells.clear();
  record.empty_line = 0;
  while (record.cells.empty() && !rest_.empty()) {
    record.line = ++line_;
    skip_padding();
    record.is_comment = has_comments_ && (rest_.starts_with("# ") || rest_.starts_with("##") ||
                                          rest_.starts_with("#\n") || rest_.starts_with("#\r"));
    while (!at_line_end()) {
      record.cells.push_back(rest_[0] == '"' && !record.is_comment ? read_quoted() : read_plain());
      if (!at_line_end()) rest_.remove_prefix(1);
      skip_padding();
    }
    skip_line();
    // pandas quotes an empty cell that is alone in its row, to tell it from a blank row.
    if (record.width() == 1 && record.cells[0].is_quoted) break;
    const bool had_cells = !record.cells.empty();
    while (!record.cells.empty() && record.cells.back().text.empty()) record.cells.pop_back();
    if (had_cells && record.cells.empty()) record.empty_line = record.line;
  }
  return !record.cells.empty();
}

bool RecordReader::at_cell_end() const {
  return at_line_end() || rest_[0] == separator_ || (separator_ == ' ' && rest_[0] == '\t');
}

void RecordReader::skip_padding() {
  while (rest_.starts_with(' ') || (rest_.starts_with('\t') && separator_ != '\t')) {
    rest_.remove_prefix(1);
  }
}

void RecordReader::skip_line() {
  while (!at_line_end()) rest_.remove_prefix(1);
  if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
}

/// A quote that does not close at the end of a cell is ordinary text, and so not a number.
Cell RecordReader::read_quoted() {
  const std::string_view start = rest_;
  std::size_t close = start.find('"', 1);
  while (close != std::string_view::npos && start.substr(close).starts_with("\"\"")) {
    close = start.find('"', close + 2);
  }
  if (close != std::string_view::npos) {
    rest_.remove_prefix(close + 1);
    if (separator_ != ' ') skip_padding();
    if (at_cell_end()) return {trim(start.substr(1, close - 1)), true};
  }
  rest_ = start;
  return read_plain();
}

Cell RecordReader::read_plain() {
  const std::string_view start = rest_;
  while (!at_cell_end()) rest_.remove_prefix(1);
  return {trim(start.substr(0, start.size() - rest_.size()))};
}

}  // namespace bench::formats
