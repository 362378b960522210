// knn with a fault, for `bench check` to find.
//
// The queue of nearest rows was moved out of the parallel loop to save allocating it for each
// query. Now every thread uses the same one.
#include <algorithm>
#include <bench/plugin.hpp>
#include <cstdint>
#include <limits>
#include <map>
#include <vector>

namespace {

template <class T>
struct Neighbor {
  T distance = std::numeric_limits<T>::infinity();
  std::int64_t row = 0;
};

template <class T>
void classify(const bench::plugin::Call& call) {
  const T* train = call.input<T>("train");
  const T* queries = call.input<T>("queries");
  const auto* labels = call.input<std::int64_t>("labels");
  auto* neighbors = call.output<std::int64_t>("neighbors");
  auto* predictions = call.output<std::int64_t>("predictions");
  const std::int64_t train_size = call.extent("train", 0);
  const std::int64_t query_size = call.extent("queries", 0);
  const std::int64_t dim = call.integer("dim");
  const std::int64_t k = call.integer("k");

  std::vector<Neighbor<T>> queue(k);  // The fault: each thread needs its own.
#pragma omp parallel for num_threads(call.threads())
  for (std::int64_t query = 0; query < query_size; ++query) {
    std::ranges::fill(queue, Neighbor<T>{});
    for (std::int64_t row = 0; row < train_size; ++row) {
      T distance = 0;
      for (std::int64_t i = 0; i < dim; ++i) {
        const T difference = queries[query * dim + i] - train[row * dim + i];
        distance += difference * difference;
      }
      if (distance >= queue.back().distance) continue;
      std::int64_t rank = k - 1;
      for (; rank > 0 && distance < queue[rank - 1].distance; --rank) queue[rank] = queue[rank - 1];
      queue[rank] = {distance, row};
    }

    std::map<std::int64_t, int> votes;
    for (std::int64_t rank = 0; rank < k; ++rank) {
      neighbors[query * k + rank] = queue[rank].row;
      ++votes[labels[queue[rank].row]];
    }
    predictions[query] =
        std::ranges::max_element(votes, {}, [](auto& v) { return v.second; })->first;
  }
}

void run(const bench::plugin::Call& call) {
  if (call.holds<float>("train")) {
    classify<float>(call);
  } else {
    classify<double>(call);
  }
}

}  // namespace

BENCH_PLUGIN("knn", "cpu", run)
