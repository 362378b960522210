// knn for k = 1 with a fault, for `bench check --sanitize` to find.
//
// The nearest row so far was moved to shared memory, but as one entry for the whole block.
#include <bench/plugin.hpp>
#include <cmath>
#include <cstdint>

namespace {

constexpr int kThreads = 128;

__global__ void find_nearest(const double* train, const std::int64_t* labels, const double* queries,
                             std::int64_t train_size, std::int64_t query_size, std::int64_t dim,
                             std::int64_t* neighbors, std::int64_t* predictions) {
  // The fault: each thread needs its own.
  __shared__ volatile double nearest_distance;
  __shared__ volatile std::int64_t nearest_row;

  const std::int64_t query = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (query >= query_size) return;
  nearest_distance = INFINITY;
  nearest_row = 0;
  for (std::int64_t row = 0; row < train_size; ++row) {
    double distance = 0;
    for (std::int64_t i = 0; i < dim; ++i) {
      const double difference = queries[query * dim + i] - train[row * dim + i];
      distance += difference * difference;
    }
    if (distance < nearest_distance) {
      nearest_distance = distance;
      nearest_row = row;
    }
  }
  neighbors[query] = nearest_row;
  predictions[query] = labels[nearest_row];
}

void run(const bench::plugin::Call& call) {
  if (call.integer("k") != 1) throw bench::plugin::Unsupported("takes only k = 1");
  const std::int64_t query_size = call.extent("queries", 0);
  if (query_size == 0) return;
  find_nearest<<<(query_size + kThreads - 1) / kThreads, kThreads, 0, call.stream()>>>(
      call.input<double>("train"), call.input<std::int64_t>("labels"),
      call.input<double>("queries"), call.extent("train", 0), query_size, call.integer("dim"),
      call.output<std::int64_t>("neighbors"), call.output<std::int64_t>("predictions"));
}

}  // namespace

BENCH_PLUGIN("knn", "cuda", run)
