#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/error.hpp"

namespace bench::formats {

struct Cell {
  /// Without the quotes and spaces around it.
  std::string_view text;
  bool is_quoted = false;

  /// For either decimal mark.
  std::optional<double> number() const;
  std::optional<std::int64_t> integer() const;
  /// True and False, as Python, R, JSON and spreadsheets spell them.
  std::optional<bool> boolean() const;
  /// NA, #N/A, null and the other ways to say that there is no value.
  bool is_missing() const;
};

/// A row of a table, less any empty cells at its end.
struct Record {
  /// Its number in an editor or a spreadsheet, from 1.
  std::int64_t line = 0;
  std::vector<Cell> cells;
  /// A row of separators alone that was passed over just above it, or 0.
  std::int64_t empty_line = 0;
  /// It starts with "# " or "##", and the reader takes such rows for comments.
  bool is_comment = false;

  std::size_t width() const { return cells.size(); }
  /// Empty past the end.
  Cell at(std::size_t column) const { return column < width() ? cells[column] : Cell{}; }
  std::size_t count_numbers() const;
  /// "row 3, column 2: " and the cause.
  UsageError error(std::size_t column, const std::string& cause) const;
};

/// Cuts text into records, passing over blank rows. A space as the separator
/// stands for any run of spaces and tabs. The records point into the text.
class RecordReader {
 public:
  RecordReader(std::string_view text, char separator, bool has_comments)
      : rest_(text), separator_(separator), has_comments_(has_comments) {}

  /// False at the end of the text.
  bool next(Record& record);

 private:
  bool at_line_end() const { return rest_.empty() || rest_[0] == '\n' || rest_[0] == '\r'; }
  bool at_cell_end() const;
  void skip_padding();
  void skip_line();
  Cell read_quoted();
  Cell read_plain();

  std::string_view rest_;
  char separator_;
  bool has_comments_;
  std::int64_t line_ = 0;
};

}  // namespace bench::formats
