#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/array.hpp"

// What all readers share. A reader throws UsageError with the place and the cause; its caller
// adds the file's name.

namespace bench::formats {

/// Rows of lists of numbers, flattened: row r holds the lists from outer[r] up to outer[r + 1], and
/// list l the values from inner[l] up to inner[l + 1].
inline constexpr std::array kListParts{"outer", "inner", "values"};

/// What the user pointed at.
struct Source {
  std::filesystem::path file;
  /// What followed the colon in FILE:MEMBER.
  std::string member;
  /// The input that it is for.
  std::string input;
  /// Tells the user what a reader left out or made of the file.
  std::function<void(const std::string&)> note = [](const std::string&) {};

  /// Whether text may stand for numbers. Anywhere else it is a mistake.
  bool is_labels() const { return input == "labels"; }
};

/// Bytes in order, whose number is known before any is read.
class ByteStream {
 public:
  using Read = std::function<void(char* target, std::int64_t bytes)>;

  ByteStream(std::int64_t bytes, Read read) : left_(bytes), read_(std::move(read)) {}
  static ByteStream of_file(const std::filesystem::path& file);

  std::int64_t left() const { return left_; }
  void read(void* target, std::int64_t bytes);
  std::string text(std::int64_t bytes);

  template <class Number>
  Number number() {
    Number value{};
    read(&value, sizeof value);
    return value;
  }

 private:
  void require(std::int64_t bytes) const;

  std::int64_t left_;
  Read read_;
};

/// A new array, unless it has too many axes or memory is short.
Array make_array(const ArraySpec& spec);

template <class T>
Array copy_to_array(const std::vector<T>& values, const Shape& shape) {
  Array array = make_array({dtype_of<T>(), shape});
  std::ranges::copy(values, array.as<T>());
  return array;
}

/// Each label's place among the distinct labels in sorted order.
Array number_labels(const std::vector<std::string>& labels, const Shape& shape);

/// The member that was asked for, else the only one, else the one named after the input.
std::string choose_member(const Source& source, const std::vector<std::string>& members);

/// The start of a file's own text, in quotes and safe to print.
std::string excerpt(std::string_view text);

}  // namespace bench::formats
