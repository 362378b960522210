// The shared CPU search, and a vote.
#include <algorithm>
#include <span>
#include <vector>

#include "harness/core/registry.hpp"
#include "workloads/knn/workload.hpp"
#include "workloads/search/cpu/nearest.hpp"

namespace bench::knn {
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

template <class T>
class OpenMp final : public Kernel {
 public:
  explicit OpenMp(const Problem& problem)
      : sizes_(sizes_of(problem)),
        search_({.rows = sizes_.train_size,
                 .queries = sizes_.query_size,
                 .dim = sizes_.dim,
                 .k = sizes_.k},
                problem.threads) {}

  void run(const Call& call) override {
    const Data<T> data = data_of<T>(call);
    const auto classify = [&](search::cpu::Range queries) {
      for (std::int64_t query = queries.first; query < queries.end(); ++query) {
        const Rows rows(data.neighbors + query * sizes_.k, sizes_.k);
        data.predictions[query] = rows.size() <= kFewVoters ? vote_of_few(rows, data.labels)
                                                            : vote_of_many(rows, data.labels);
      }
    };
    search_.run({.rows = {data.train, sizes_.dim},
                 .queries = {data.queries, sizes_.dim},
                 .neighbors = data.neighbors,
                 .on_found = classify});
  }

 private:
  Sizes sizes_;
  search::cpu::NearestSearch<T> search_;
};

const Registration kOpenMp(Implementation{
    .workload = "knn",
    .name = "openmp",
    .device = "cpu",
    .summary = "SIMD tiles of rounded products rule out most rows; the rest are measured exactly",
    .setup = setup_by_precision<OpenMp>});

}  // namespace
}  // namespace bench::knn
