#include "kernels/search/cpu/vote.hpp"

#include <algorithm>
#include <vector>

namespace bench::search::cpu {
namespace {

using Rows = std::span<const std::int64_t>;

constexpr std::size_t kFewVoters = 16;

/// Counts each label against all others, which takes no branch on the data.
std::int64_t vote_of_few(Rows rows, const std::int64_t* labels) {
  std::int64_t votes[kFewVoters];
  for (std::size_t i = 0; i < rows.size(); ++i) votes[i] = labels[rows[i]];
  std::int64_t winner = 0;
  std::int64_t most = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    // The first of its kind gets the full count.
    std::int64_t count = 1;
    for (std::size_t j = i + 1; j < rows.size(); ++j) count += votes[j] == votes[i];
    const bool wins = count + (votes[i] < winner) > most;
    winner = wins ? votes[i] : winner;
    most = std::max(most, count);
  }
  return winner;
}

std::int64_t vote_of_many(Rows rows, const std::int64_t* labels) {
  std::vector<std::int64_t> votes(rows.size());
  std::ranges::transform(rows, votes.begin(), [&](std::int64_t row) { return labels[row]; });
  std::ranges::sort(votes);
  std::int64_t winner = 0;
  std::int64_t most = 0;
  for (auto first = votes.begin(); first != votes.end();) {
    const auto last = std::upper_bound(first, votes.end(), *first);
    if (last - first > most) {
      winner = *first;
      most = last - first;
    }
    first = last;
  }
  return winner;
}

}  // namespace

std::int64_t vote(Rows rows, const std::int64_t* labels) {
  return rows.size() <= kFewVoters ? vote_of_few(rows, labels) : vote_of_many(rows, labels);
}

}  // namespace bench::search::cpu
