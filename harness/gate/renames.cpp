#include "harness/gate/renames.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <utility>

namespace bench {
namespace {

namespace fs = std::filesystem;

double share_in_common(const WordSet& ours, const WordSet& theirs) {
  const double common =
      std::ranges::count_if(ours, [&](const std::string& word) { return theirs.contains(word); });
  return common / static_cast<double>(std::max<std::size_t>({1, ours.size(), theirs.size()}));
}

}  // namespace

WordSet words_in(const fs::path& file) {
  WordSet words;
  std::string word;
  std::ifstream stream(file);
  for (char letter = 0; stream.get(letter);) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '-') {
      word += letter;
    } else if (!word.empty()) {
      words.insert(std::exchange(word, {}));
    }
  }
  return words;
}

std::optional<fs::path> former_name(const fs::path& file, const OtherTree& tree) {
  constexpr std::uintmax_t kLargestBytes = 1 << 20;  // Larger JSON is data.
  const WordSet ours = words_in(file);
  std::optional<fs::path> best;
  double best_share = 0.5;
  fs::recursive_directory_iterator walk(tree.baseline(),
                                        fs::directory_options::skip_permission_denied);
  for (const fs::directory_entry& entry : walk) {
    const fs::path& theirs = entry.path();
    if (theirs.filename() == ".git" || theirs == tree.candidate()) walk.disable_recursion_pending();
    std::error_code absent;
    if (theirs.extension() != file.extension() || entry.file_size(absent) > kLargestBytes) continue;
    if (fs::exists(tree.candidate() / theirs.lexically_relative(tree.baseline()), absent)) continue;
    const double share = share_in_common(ours, words_in(theirs));
    if (share < best_share) continue;
    best = theirs;
    best_share = share;
  }
  return best;
}

}  // namespace bench
