#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// Valid UTF-8 without control characters other than the line feed, which a terminal would obey
/// and XML forbids.
std::string printable(std::string_view text);

/// As `printable`, with spaces for line feeds.
std::string one_line(std::string_view text);

/// For XML and HTML, in an element or between quotes.
std::string markup_escaped(std::string_view text);

/// One line that GitHub's and GitLab's Markdown show as it is, in a table too.
std::string markdown_escaped(std::string_view text);

/// The terminal columns that printable text takes.
std::size_t width_of(std::string_view text);

/// Lines of at most `width` columns, broken between words where that is possible.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

/// Three significant digits, and no exponent from 0.001 up: "0.0123", "12.3", "12345".
std::string figure_text(double value);

/// A share as "0.52%" or "93%", never rounded up to "100%".
std::string percent_text(double share);

/// A ratio of times as the change that it means: "+5.2%".
std::string change_text(double ratio);

/// "1 result", "2 results".
std::string count_text(std::size_t count, std::string_view noun);

}  // namespace bench
