#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/data/formats/table/options.hpp"
#include "harness/data/formats/table/records.hpp"

namespace bench::formats {

/// Where the data is in a table's text.
struct TableLayout {
  char separator = ',';
  /// Titles and the header are above this line.
  std::int64_t first_line = 0;
  /// Empty if there is none. Has a cell for the index column even where the file gives it none.
  Record header;
  /// The rows above the data other than the header: titles, and a row of units.
  std::vector<std::int64_t> other_lines;
  /// The cells in a row, and a row that has so many.
  std::size_t width = 0;
  std::int64_t typical_line = 0;
  /// Whether that row's first cell is no number.
  bool starts_with_text = false;
  /// The columns before this one are blank, or an index without a name.
  std::size_t first_column = 0;
  /// The first column that is read holds 0, 1, 2... or 1, 2, 3...
  bool counts_rows = false;
};

/// Works it out from the first rows. Throws UsageError, with the option that settles it, where
/// they can be read in two ways.
TableLayout find_layout(std::string_view text, const TableOptions& options);

}  // namespace bench::formats
