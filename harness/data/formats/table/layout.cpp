#include "harness/data/formats/table/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "harness/data/formats/source.hpp"

namespace bench::formats {
namespace {

using Records = std::span<const Record>;

constexpr std::size_t kSampleRows = 200;
/// So many integers in a row, from 0, are no accident.
constexpr std::size_t kLongCount = 8;

std::vector<Record> sample(std::string_view text, char separator, const TableOptions& options,
                           std::int64_t after_line) {
  std::vector<Record> records;
  RecordReader reader(text, separator, options.has_comments.value_or(true));
  for (Record record; records.size() < kSampleRows && reader.next(record);) {
    if (record.line > after_line && !record.is_comment) records.push_back(record);
  }
  return records;
}

/// The separator that yields the most numbers, or failing that the most cells.
char find_separator(std::string_view text, const TableOptions& options) {
  char best = ',';
  std::pair<std::size_t, std::size_t> best_score;
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    std::pair<std::size_t, std::size_t> score;
    bool splits = false;
    for (const Record& record : sample(text, separator, options, 0)) {
      const std::size_t numbers = record.count_numbers();
      // Spaces are also inside labels, such as "class 1".
      const bool is_phrase =
          separator == ' ' && 2 * numbers <= record.width() && !record.at(0).is_quoted;
      if (is_phrase) continue;
      splits |= record.width() > 1;
      score.first += numbers;
      // "1,5;2,5" has as many numbers between commas, but it has more cells that are not.
      score.second += numbers == record.width() || numbers == 0 ? record.width() : 0;
    }
    if ((splits || separator == ',') && score > best_score) {
      best = separator;
      best_score = score;
    }
  }
  return best;
}

/// The last row of the commonest form, among those with numbers if any follow the first row.
const Record& typical_row(Records records) {
  const Record* best = &records.front();
  std::pair<bool, std::size_t> best_score;
  const auto form = [](const Record& record) {
    return std::pair(record.width(), record.count_numbers());
  };
  std::vector<std::pair<std::size_t, std::size_t>> forms(records.size());
  std::ranges::transform(records, forms.begin(), form);
  for (std::size_t row = 0; row < records.size(); ++row) {
    const std::pair<bool, std::size_t> score(row > 0 && forms[row].second > 0,
                                             std::ranges::count(forms, forms[row]));
    if (score >= best_score) {
      best = &records[row];
      best_score = score;
    }
  }
  return *best;
}

bool is_name(const Cell& cell) {
  return !cell.is_missing() && !cell.number() && cell.text.find_first_of("0123456789+-.") != 0;
}

/// How many of the cells from `first` on read 0, 1, 2...: pandas' names for columns that have none.
std::size_t counting_cells(const Record& record, std::size_t first) {
  std::size_t count = 0;
  while (record.at(first + count).text == std::to_string(count)) ++count;
  return count;
}

bool counts_rows(Records rows, std::size_t column, std::int64_t start) {
  return std::ranges::all_of(
      rows, [&](const Record& row) { return row.at(column).integer() == start++; });
}

template <class Test>
bool any_cell(Records rows, std::size_t first_column, const Test& test) {
  return std::ranges::any_of(rows, [&](const Record& row) {
    return std::any_of(row.cells.begin() + std::min(first_column, row.width()), row.cells.end(),
                       test);
  });
}

/// What pandas calls an old index when it saves a table that it has read.
bool is_old_index(const Cell& cell) { return cell.text.starts_with("Unnamed: "); }

bool is_fraction(const Cell& cell) { return cell.number() && !cell.integer(); }

/// R's write.table, and pandas with spaces, give the index column no cell in the header.
bool lacks_index_cell(const Record& record, Records below, std::size_t width) {
  if (record.width() + 1 != width || below.empty()) return false;
  const Cell index = below[0].at(0);
  if (index.is_quoted && record.at(0).is_quoted) return true;
  return width > 2 && (counts_rows(below, 0, 0) || counts_rows(below, 0, 1));
}

/// For a first row that reads 0, 1, 2... all the way. Empty if nothing tells.
std::optional<bool> is_default_header(const Record& record, Records below) {
  if (below.empty()) return false;
  // Whoever writes 3.0 below would have written 0.0 here.
  if (any_cell(below, 0,
               [](const Cell& cell) { return cell.text.ends_with(".0") && cell.number(); })) {
    return true;
  }
  const bool has_fractions = any_cell(below, 0, is_fraction);
  if (record.width() <= 2) return has_fractions ? std::nullopt : std::optional(false);
  if (has_fractions) return true;
  if (below[0].at(0).integer() == std::ssize(record.cells)) return false;  // numpy.arange
  return record.width() >= kLongCount ? std::optional(true) : std::nullopt;
}

/// Years or wavelengths, say, over columns that hold no whole number.
bool may_be_numbered_header(const Record& record, Records below) {
  std::set<std::int64_t> names;
  for (const Cell& cell : record.cells) {
    if (!cell.integer() || !names.insert(*cell.integer()).second) return false;
  }
  return below.size() >= kLongCount &&
         !any_cell(below, 0, [](const Cell& cell) { return !is_fraction(cell); });
}

/// In a table of text alone, a header is a word that, unlike the labels, never comes again.
bool is_header_of_text(const Record& record, Records below, const TableOptions& options) {
  const auto count_below = [&](const Record& row, std::size_t column) {
    return std::ranges::count(below, row.at(column).text,
                              [&](const Record& other) { return other.at(column).text; });
  };
  for (std::size_t column = 0; column < record.width(); ++column) {
    if (record.cells[column].text == options.columns) return true;
    if (count_below(record, column) > 0) return false;
  }
  return std::ranges::any_of(
      below, [&](const Record& row) { return count_below(row, record.width() - 1) > 1; });
}

/// Whether a row that is as wide as the data names its columns.
bool is_header(const Record& record, Records below, const Record& typical,
               const TableOptions& options) {
  const auto doubt = [&](std::size_t column, const std::string& cause) {
    return record.error(column, cause +
                                    "; end the file's name in :header=yes if this row is a header, "
                                    "or :header=no if it is data");
  };
  if (std::ranges::any_of(record.cells, is_old_index)) return true;
  const std::size_t blank = record.at(0).text.empty() ? 1 : 0;
  const std::size_t counting = counting_cells(record, blank);
  if (blank == 1 && counting > 0 && !below.empty() && !below[0].at(0).text.empty()) return true;
  const auto is_other = [](const Cell& cell) { return !cell.boolean(); };
  if (!options.as_text && !below.empty() && !any_cell(below, 0, is_other)) {
    return std::ranges::any_of(record.cells, is_other);
  }
  if (options.as_text || typical.count_numbers() == 0) {
    return (counting > 0 && !below.empty()) || is_header_of_text(record, below, options);
  }
  if (counting == record.width()) {
    if (const std::optional<bool> answer = is_default_header(record, below)) return *answer;
    throw doubt(0, "the row counts from 0, as pandas' default header does");
  }
  if (record.width() > 1 && may_be_numbered_header(record, below)) {
    throw doubt(0, "the row has whole numbers alone, and those below it have none");
  }

  std::optional<std::size_t> first_text;
  std::size_t names = 0;
  for (std::size_t column = 0; column < record.width(); ++column) {
    if (!typical.at(column).number() || record.cells[column].number()) continue;
    first_text = first_text.value_or(column);
    names += is_name(record.cells[column]) ? 1 : 0;
  }
  const std::size_t numbers = record.count_numbers();
  if (names > 0 && (numbers == 0 || record.cells[0].text.starts_with('#'))) return true;
  // 0,1,2,label: a named column was added to pandas' numbered ones.
  if (numbers == counting && counting > 1 && is_name(record.cells.back())) return true;
  if (!first_text) return false;
  throw doubt(*first_text, excerpt(record.cells[*first_text].text) + " is not a number");
}

/// Takes titles and header rows off the front of `rows`.
void take_headings(Records& rows, const Record& typical, const TableOptions& options,
                   TableLayout& layout) {
  const bool is_text = typical.count_numbers() == 0;
  for (int headers = 0; !rows.empty(); rows = rows.subspan(1)) {
    const Record& record = rows.front();
    const Records below = rows.subspan(1);
    const bool may_be_header = options.has_header.value_or(true);
    if (record.width() == layout.width) {
      // Units may follow the names; and a title over one column is as wide as its header.
      const bool may_follow = record.count_numbers() == 0 && (!is_text || headers < 2);
      const bool is_due = headers == 0 && options.has_header == true;
      if (!may_be_header || (headers > 0 && (!may_follow || options.has_header))) return;
      if (!is_due && !is_header(record, below, typical, options)) return;
      if (headers++ == 0 || layout.width == 1) layout.header = record;
    } else if (may_be_header && headers == 0 && lacks_index_cell(record, below, layout.width) &&
               (record.count_numbers() == 0 || counting_cells(record, 0) == record.width())) {
      layout.header = record;
      layout.header.cells.insert(layout.header.cells.begin(), Cell{});
      ++headers;
    } else if (2 * record.count_numbers() > record.width() ||
               std::ranges::none_of(record.cells, is_name)) {
      return;  // No title, but a broken row.
    }
  }
}

std::size_t count_unread_columns(Records rows, const TableLayout& layout) {
  std::size_t column = 0;
  for (; column + 1 < layout.width; ++column) {
    const std::string_view name = layout.header.at(column).text;

    const bool is_index =
        layout.header.width() > 0 && (name.empty() || is_old_index(layout.header.at(column)));
    const auto is_blank = [&](const Record& row) { return row.at(column).text.empty(); };
    if (!is_index && !(name.empty() && std::ranges::all_of(rows, is_blank))) break;
  }
  return column;
}

/// A header with more names than there are columns would pass for a title.
void refuse_lost_columns(const Record& above, const Record& first, const TableLayout& layout) {
  if (layout.separator == ' ' || above.width() <= layout.width) return;
  throw first.error(first.width(),
                    fmt::format("the row has {0} values, but row {1} has {2} names; if row {1} is "
                                "a title, end the file's name in :header=no",
                                first.width(), above.line, above.width()));
}

/// "0,05" is two integers to a parser, but nobody writes an integer so.
void refuse_split_decimals(const Record& above, Records rows, const TableLayout& layout) {
  if (layout.separator != ',' || layout.width != 2) return;
  if (any_cell(rows, 0, [](const Cell& cell) { return cell.is_quoted || !cell.integer(); })) return;
  const bool has_one_name =
      above.width() == 1 && above.cells[0].text.find(' ') == std::string_view::npos;
  for (const Record& row : rows) {
    const std::string_view second = row.at(1).text;
    const bool is_decimal = (second.size() > 1 && second[0] == '0') || row.at(0).text == "-0";
    if (is_decimal || (has_one_name && row.width() == 2)) {
      throw row.error(0, fmt::format("'{},{}' may be one number or two; end the file's name in "
                                     ":sep=semicolon for one, or :sep=comma for two",
                                     row.at(0).text, second));
    }
  }
}

/// pandas with header=False writes its index with nothing to mark it.
void refuse_bare_index(Records rows, const TableLayout& layout) {
  const std::size_t column = layout.first_column;
  if (column + 1 >= layout.width || !counts_rows(rows, column, 0)) return;
  if (rows.size() >= kLongCount || (rows.size() > 2 && any_cell(rows, column + 1, is_fraction))) {
    throw rows[0].error(
        column, fmt::format("the column counts the rows, as pandas' index does; end the file's "
                            "name in :{1}..{2} to leave it out, or :{0}..{2} to keep it",
                            column + 1, column + 2, layout.width));
  }
}

/// R writes its row names in quotes, or below a header that is one name short.
void refuse_row_names(const Record& above, Records rows, const TableLayout& layout) {
  if (layout.width < 2 || layout.first_column > 0) return;
  std::set<std::int64_t> names;
  for (const Record& row : rows) {
    if (!row.at(0).integer() || !names.insert(*row.at(0).integer()).second) return;
  }
  const bool are_quoted = std::ranges::all_of(
      rows, [](const Record& row) { return row.at(0).is_quoted && !row.at(1).is_quoted; });
  if (!are_quoted && (layout.width == 2 || above.width() + 1 != layout.width)) return;
  throw rows[0].error(0, fmt::format("the column may be R's row names; end the file's name in "
                                     ":2..{0} to leave it out, or :1..{0} to keep it",
                                     layout.width));
}

/// Excel's way to state the separator: a first line such as "sep=;".
std::optional<char> stated_separator(std::string_view text) {
  if (text.starts_with('"')) text.remove_prefix(1);
  if (text.size() < 6 || !text.starts_with("sep=") || text.find_first_of("\"\r\n") != 5)
    return std::nullopt;
  return text[4];
}

}  // namespace

TableLayout find_layout(std::string_view text, const TableOptions& options) {
  TableLayout layout;
  const std::optional<char> stated = stated_separator(text);
  const std::optional<char> known = options.separator ? options.separator : stated;
  layout.separator = known ? *known : find_separator(text, options);

  const std::vector<Record> all = sample(text, layout.separator, options, stated ? 1 : 0);
  if (all.empty()) throw UsageError("it has no rows");
  const Record& typical = typical_row(all);
  layout.width = typical.width();
  layout.typical_line = typical.line;
  layout.starts_with_text = !typical.at(0).number();
  Records rows = all;
  take_headings(rows, typical, options, layout);
  if (rows.empty()) throw UsageError("it has no rows below its header");
  layout.first_line = rows.front().line;
  layout.first_column = count_unread_columns(rows, layout);
  layout.counts_rows = rows.size() > 2 && (counts_rows(rows, layout.first_column, 0) ||
                                           counts_rows(rows, layout.first_column, 1));
  for (const Record& above : Records(all).first(all.size() - rows.size())) {
    if (above.line != layout.header.line) layout.other_lines.push_back(above.line);
  }
  if (layout.header.width() > 0) return layout;

  const Record title = rows.size() < all.size() ? all[all.size() - rows.size() - 1] : Record{};
  if (!options.has_header) refuse_lost_columns(title, rows.front(), layout);
  if (!known) refuse_split_decimals(title, rows, layout);
  if (!options.columns.empty()) return layout;
  refuse_bare_index(rows, layout);
  refuse_row_names(title, rows, layout);
  return layout;
}

}  // namespace bench::formats
