// A knn kernel whose threads each allocate their queue on the device's heap, and count votes in an
// array that cannot stay in registers. The answer is right. `bench inspect` names both lines.

#include <bench/plugin.hpp>

constexpr int kMostClasses = 64;

struct Neighbor {
  double distance;
  std::int64_t row;
};

__global__ void classify(const double* train, const std::int64_t* labels, const double* queries,
                         std::int64_t* neighbors, std::int64_t* predictions,
                         std::int64_t train_size, std::int64_t query_size, int dim, int k) {
  const std::int64_t query = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (query >= query_size) return;
  auto* queue = static_cast<Neighbor*>(malloc(k * sizeof(Neighbor)));
  if (queue == nullptr) return;  // The heap holds 8 MB, so this happens with many queries.

  for (std::int64_t row = 0; row < train_size; ++row) {
    double distance = 0;
    for (int column = 0; column < dim; ++column) {
      const double difference = queries[query * dim + column] - train[row * dim + column];
      distance += difference * difference;
    }
    if (row >= k && distance >= queue[k - 1].distance) continue;
    std::int64_t at = row < k ? row : k - 1;
    for (; at > 0 && distance < queue[at - 1].distance; --at) queue[at] = queue[at - 1];
    queue[at] = {distance, row};
  }

  int votes[kMostClasses] = {};
  for (int j = 0; j < k; ++j) {
    neighbors[query * k + j] = queue[j].row;
    ++votes[labels[queue[j].row]];
  }
  int winner = 0;
  for (int label = 1; label < kMostClasses; ++label) {
    if (votes[label] > votes[winner]) winner = label;
  }
  predictions[query] = winner;
  free(queue);
}

void run(const bench::plugin::Call& call) {
  if (call.integer("classes") > kMostClasses) throw bench::plugin::Unsupported("too many classes");
  const std::int64_t query_size = call.extent("queries", 0);
  classify<<<query_size / 128 + 1, 128, 0, call.stream()>>>(
      call.input<double>("train"), call.input<std::int64_t>("labels"),
      call.input<double>("queries"), call.output<std::int64_t>("neighbors"),
      call.output<std::int64_t>("predictions"), call.extent("train", 0), query_size,
      call.extent("train", 1), call.integer("k"));
}

BENCH_PLUGIN("knn", "cuda", run)
