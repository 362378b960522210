#include "reports/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "harness/core/text.hpp"
#include "reports/json_text.hpp"

namespace bench {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

/// From U+3000 up, where the scripts of East Asia and the emoji are, characters count double.
std::size_t width_from_first_byte(char byte) {
  if (continues_character(byte)) return 0;
  return static_cast<unsigned char>(byte) >= 0xe3 ? 2 : 1;
}

/// The bytes of the longest start of `text` that fits.
std::size_t bytes_within(std::string_view text, std::size_t width) {
  std::size_t used = 0;
  for (std::size_t end = 0; end < text.size(); ++end) {
    used += width_from_first_byte(text[end]);
    if (used > width) return end;
  }
  return text.size();
}

template <class Predicate>
std::string with_entities(const std::string& text, const Predicate& is_markup_at) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_markup_at(at)) {
      escaped += text[at];
    } else if (text[at] == '&') {
      escaped += "&amp;";
    } else if (text[at] == '<') {
      escaped += "&lt;";
    } else if (text[at] == '>') {
      escaped += "&gt;";
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(text[at]));
    }
  }
  return escaped;
}

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string clean = valid_utf8(text);
  const auto is_control = [](unsigned char byte) {
    return std::iscntrl(byte) != 0 && byte != '\n';
  };
  std::ranges::replace_if(clean, is_control, ' ');
  return clean;
}

std::string one_line(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

std::string markup_escaped(std::string_view text) {
  std::string clean = printable(text);
  // XML forbids these two, even as entities.
  for (const std::string_view banned : {"\uFFFE", "\uFFFF"}) {
    for (std::size_t at = 0; (at = clean.find(banned, at)) != std::string::npos;) {
      clean.replace(at, banned.size(), "\uFFFD");
    }
  }
  return with_entities(clean, [&](std::size_t at) { return is_among(clean[at], "&<>\"'\n"); });
}

std::string markdown_escaped(std::string_view text) {
  const std::string line = one_line(text);
  const auto is_in_word = [&](std::size_t at) {
    return at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0;
  };
  return with_entities(line, [&](std::size_t at) {
    // Inside a word an underscore is no markup, and most parameters have one.
    if (line[at] == '_') return !is_in_word(at - 1) || !is_in_word(at + 1);
    if (line.compare(at, 3, "://") == 0 || line.compare(at, 4, "www.") == 0) return true;
    return is_among(line[at], "&<>\\`*~[]|#@$");
  });
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const char byte : text) width += width_from_first_byte(byte);
  return width;
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  for (const std::string& paragraph : split(printable(text), '\n')) {
    for (std::string_view rest = trim(paragraph); !rest.empty();) {
      std::size_t end = bytes_within(rest, width);
      if (end < rest.size()) end = std::min(end, rest.rfind(' ', end));
      lines.emplace_back(trim(rest.substr(0, end)));
      rest = trim(rest.substr(end));
    }
  }
  return lines;
}

std::string figure_text(double value) {
  if (value >= 99.95) return fmt::format("{:.0f}", value);
  return fmt::format("{:#.3g}", value);
}

std::string percent_text(double share) {
  const double percent = share < 1 && share > 0.99 ? 99 : share * 100;
  return percent >= 9.95 ? fmt::format("{:.0f}%", percent) : fmt::format("{:.2g}%", percent);
}

std::string change_text(double ratio) {
  return fmt::format("{:+.{}f}%", (ratio - 1) * 100, ratio < 2 ? 1 : 0);
}

std::string count_text(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace bench
