#include "harness/data/formats/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>

#include "harness/core/error.hpp"
#include "harness/core/host.hpp"
#include "harness/core/text.hpp"

namespace bench::formats {
namespace {

/// Asking the system costs more than an array below this size does.
constexpr std::int64_t kSmallBytes = 1 << 24;

void require_memory(std::int64_t bytes) {
  if (bytes > kSmallBytes) require_host_memory(bytes, "its contents");
}

}  // namespace

ByteStream ByteStream::of_file(const std::filesystem::path& file) {
  std::FILE* const opened = std::fopen(file.c_str(), "rbe");
  if (opened == nullptr) throw UsageError(std::strerror(errno));
  const std::shared_ptr<std::FILE> stream(opened, [](std::FILE* done) { std::fclose(done); });
  return {static_cast<std::int64_t>(std::filesystem::file_size(file)),
          [stream](char* target, std::size_t bytes) {
            if (std::fread(target, 1, bytes, stream.get()) == bytes) return;
            throw UsageError(std::ferror(stream.get()) != 0 ? std::strerror(errno)
                                                            : "it shrank while it was read");
          }};
}

void ByteStream::require(std::int64_t bytes) const {
  if (bytes <= left_) return;
  throw UsageError(
      fmt::format("it is cut short: {} more bytes are due, and {} follow", bytes, left_));
}

void ByteStream::read(void* target, std::int64_t bytes) {
  require(bytes);
  if (bytes > 0) read_(static_cast<char*>(target), bytes);
  left_ -= bytes;
}

std::string ByteStream::text(std::int64_t bytes) {
  require(bytes);
  require_memory(bytes);
  std::string content(bytes, '\0');
  read(content.data(), bytes);
  return content;
}

Array make_array(const ArraySpec& spec) {
  if (spec.shape.size() > kMaxRank) {
    throw UsageError(
        fmt::format("it has {} axes, and the limit is {}", spec.shape.size(), kMaxRank));
  }
  require_memory(spec.bytes());
  return Array(spec);
}

Array number_labels(const std::vector<std::string>& labels, const Shape& shape) {
  std::map<std::string_view, std::int64_t> numbers;
  for (const std::string& label : labels) numbers.try_emplace(label);
  std::int64_t next = 0;
  for (auto& [label, number] : numbers) number = next++;
  Array array = make_array({DType::i64, shape});
  std::ranges::transform(labels, array.as<std::int64_t>(),
                         [&](const std::string& label) { return numbers.at(label); });
  return array;
}

std::string choose_member(const Source& source, const std::vector<std::string>& members) {
  const auto has = [&](const std::string& name) { return std::ranges::count(members, name) > 0; };
  if (!source.member.empty()) {
    if (has(source.member)) return source.member;
    throw unknown_name("member", source.member, members);
  }
  if (members.empty()) throw UsageError("it holds no array");
  if (members.size() == 1) return members.front();
  if (has(source.input)) return source.input;
  throw UsageError(fmt::format("it holds {}; pick one, as in {}:{}", join(members, ", "),
                               source.file.string(), members.front()));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace bench::formats
