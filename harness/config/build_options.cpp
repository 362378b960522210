#include "harness/config/build_options.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>
#include <utility>

#include "harness/core/text.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCompilerKey = "compiler-flags";
constexpr const char* kNvccKey = "nvcc-flags";

/// A path follows these: directly, after '=', or as the next word.
constexpr std::array<std::string_view, 15> kPathOptions{
    "-I",       "-L",     "-isystem",       "-iquote",          "-idirafter",
    "-include", "-rpath", "--include-path", "--system-include", "--pre-include",
    "-imacros", "@",      "--library-path", "--options-file",   "--sysroot"};
/// The word after these is no file, even if a file has that name.
constexpr std::array<std::string_view, 4> kNameOptions{"-D", "-U", "-l", "-x"};
/// These pass a list of words, between commas, on to another program.
constexpr std::array<std::string_view, 4> kForwardingOptions{"-Wl,", "-Wp,",
                                                             "-Xcompiler=", "-Xlinker="};

std::vector<std::string> anchored(std::vector<std::string> words, const fs::path& folder,
                                  const MovePath& move) {
  const auto anchored_path = [&](const std::string& path) {
    return path.starts_with('$') ? path : move(folder / path).string();  // $ORIGIN is the linker's.
  };
  std::string previous;
  for (std::string& word : words) {
    const std::string before = std::exchange(previous, word);
    const auto starts_word = [&](std::string_view option) { return word.starts_with(option); };
    const auto anchor_list = [&](std::size_t start) {
      word =
          word.substr(0, start) + join(anchored(split(word.substr(start), ','), folder, move), ",");
    };
    const auto* const forwarding = std::ranges::find_if(kForwardingOptions, starts_word);
    const auto* const option = std::ranges::find_if(kPathOptions, starts_word);
    std::error_code absent;
    if (word.empty() || std::ranges::count(kNameOptions, before) > 0) continue;
    if (before == "-Xcompiler" || before == "-Xlinker") {
      anchor_list(0);
    } else if (forwarding != kForwardingOptions.end()) {
      anchor_list(forwarding->size());
    } else if (option != kPathOptions.end() && word != *option) {
      const std::size_t start = option->size() + (word[option->size()] == '=' ? 1 : 0);
      word = word.substr(0, start) + anchored_path(word.substr(start));
    } else if (std::ranges::count(kPathOptions, before) > 0 || fs::exists(folder / word, absent)) {
      word = anchored_path(word);
    }
  }
  return words;
}

std::string anchored_line(const std::string& text, const fs::path& folder, const MovePath& move) {
  std::vector<std::string> words;
  std::istringstream line(text);
  for (std::string word; line >> std::quoted(word);) words.push_back(word);
  words = anchored(words, folder, move);
  for (std::string& word : words) {
    if (word.find_first_of(" \t\n\"") == std::string::npos) continue;
    word = (std::ostringstream() << std::quoted(word)).str();
  }
  return join(words, " ");
}

std::string read_line(const JsonNode& object, const char* key) {
  const std::optional<JsonNode> member = object.find(key);
  if (!member) return "";
  std::vector<std::string> parts;
  for (const JsonNode& part : member->one_or_more()) parts.push_back(part.text());
  return anchored_line(join(parts, " "), fs::absolute(object.file()).parent_path(),
                       std::identity());
}

std::string joined_lines(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + " " + second;
}

}  // namespace

BuildOptions with_paths_moved(BuildOptions flags, const MovePath& move) {
  for (std::string* line : {&flags.compiler, &flags.nvcc}) {
    *line = anchored_line(*line, fs::current_path(), move);
  }
  return flags;
}

std::vector<std::string> BuildOptions::words() const {
  std::vector<std::string> all;
  if (!compiler.empty()) all.insert(all.end(), {std::string("--") + kCompilerKey, compiler});
  if (!nvcc.empty()) all.insert(all.end(), {std::string("--") + kNvccKey, nvcc});
  return all;
}

BuildOptions BuildOptions::operator+(const BuildOptions& later) const {
  return {joined_lines(compiler, later.compiler), joined_lines(nvcc, later.nvcc),
          knobs + later.knobs, later.launch ? later.launch : launch};
}

std::vector<std::string> flag_keys() { return {kCompilerKey, kNvccKey, "knob", "where"}; }

BuildOptions read_flags(const JsonNode& object) {
  return {read_line(object, kCompilerKey), read_line(object, kNvccKey), read_knobs(object)};
}

}  // namespace bench
