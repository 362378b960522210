// k-nearest-neighbour classification. Floats are f32 or f64, and integers are int64.
//   in   train[n, dim], labels[n], queries[m, dim]
//   out  neighbors[m, k], nearest first; predictions[m], their vote, which the lowest class wins
#include <algorithm>
#include <bench/plugin.hpp>
#include <map>
#include <vector>

using bench::plugin::Call;

template <class T>
void classify(const Call& call) {
  const T* train = call.input<T>("train");
  const T* queries = call.input<T>("queries");
  const auto* labels = call.input<std::int64_t>("labels");
  auto* neighbors = call.output<std::int64_t>("neighbors");
  auto* predictions = call.output<std::int64_t>("predictions");
  const std::int64_t n = call.extent("train", 0), dim = call.extent("train", 1);
  const std::int64_t m = call.extent("queries", 0), k = call.integer("k");

  std::vector<std::pair<T, std::int64_t>> ranked(n);
  for (std::int64_t query = 0; query < m; ++query) {
    for (std::int64_t row = 0; row < n; ++row) {
      T distance = 0;
      for (std::int64_t axis = 0; axis < dim; ++axis) {
        const T gap = queries[query * dim + axis] - train[row * dim + axis];
        distance += gap * gap;
      }
      ranked[row] = {distance, row};
    }
    std::partial_sort(ranked.begin(), ranked.begin() + k, ranked.end());
    std::map<std::int64_t, int> votes;
    for (std::int64_t place = 0; place < k; ++place) {
      neighbors[query * k + place] = ranked[place].second;
      ++votes[labels[ranked[place].second]];
    }
    const auto count = [](const auto& entry) { return entry.second; };
    predictions[query] = std::ranges::max_element(votes, {}, count)->first;
  }
}

void run(const Call& call) {
  call.holds<float>("train") ? classify<float>(call) : classify<double>(call);
}

BENCH_PLUGIN("knn", "cpu", run)
