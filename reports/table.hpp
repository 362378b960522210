#pragma once

#include <string>
#include <vector>

namespace bench {

enum class Tone { plain, faint, good, doubtful, bad };

/// Rows of users' raw text, for a terminal or for Markdown. A column without text is left out.
struct Table {
  struct Column {
    std::string heading;
    bool is_number = false;
  };
  struct Note {
    std::string text;
    Tone tone = Tone::faint;
  };
  struct Row {
    /// May stop short of the last column.
    std::vector<std::string> cells;
    Tone tone = Tone::plain;
    std::vector<Note> notes;
  };

  std::string title;
  std::string subtitle;
  std::vector<Column> columns;
  std::vector<Row> rows;
};

/// At most 80 columns wide. To that end the widest column of text gives way: a cell too long for
/// it takes more lines.
std::string terminal_table(const Table& table, bool colour);

/// A paragraph at most 80 columns wide.
std::string terminal_text(const std::string& text, Tone tone, bool colour);

std::string markdown_table(const Table& table);

}  // namespace bench
