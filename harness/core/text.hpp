#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// Keeps empty parts: "a,,b" has three.
std::vector<std::string> split(std::string_view text, char separator);

std::string_view trim(std::string_view text);

/// The number that is the whole of `text`, if it is one.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

/// The shortest text that reads back as the same number.
std::string exact_text(double value);
std::string exact_text(float value);

/// Three significant digits and a unit: "1.23 ms", "268 MB".
std::string seconds_text(double seconds);
std::string bytes_text(double bytes);

/// The words as a line that a POSIX shell reads back unchanged.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace bench
