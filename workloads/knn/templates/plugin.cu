// k-nearest-neighbour classification. Floats are f32 or f64, and integers are int64.
//   in   train[n, dim], labels[n], queries[m, dim]
//   out  neighbors[m, k], nearest first; predictions[m], their vote, which the lowest class wins
#include <bench/plugin.hpp>

using bench::plugin::Call;
using std::int64_t;

constexpr int kBlock = 128;
constexpr int kMaxK = 128;

__device__ int64_t vote(const int64_t* labels, const int64_t* nearest, int k) {
  int64_t winner = 0;
  for (int i = 0, most = 0; i < k; ++i) {
    const int64_t label = labels[nearest[i]];
    int votes = 0;
    for (int j = 0; j < k; ++j) votes += labels[nearest[j]] == label;
    if (votes > most || (votes == most && label < winner)) winner = label, most = votes;
  }
  return winner;
}

template <class T>
__global__ void classify(const T* train, const int64_t* labels, const T* queries, int64_t n,
                         int64_t m, int64_t dim, int k, int64_t* neighbors, int64_t* predictions) {
  const int64_t query = int64_t{blockIdx.x} * kBlock + threadIdx.x;
  if (query >= m) return;
  int64_t* nearest = neighbors + query * k;
  T distances[kMaxK];
  for (int place = 0; place < k; ++place) distances[place] = INFINITY;
  for (int64_t row = 0; row < n; ++row) {
    T distance = 0;
    for (int64_t axis = 0; axis < dim; ++axis) {
      const T gap = queries[query * dim + axis] - train[row * dim + axis];
      distance += gap * gap;
    }
    if (distance >= distances[k - 1]) continue;
    int place = k - 1;
    for (; place > 0 && distance < distances[place - 1]; --place) {
      distances[place] = distances[place - 1];
      nearest[place] = nearest[place - 1];
    }
    distances[place] = distance;
    nearest[place] = row;
  }
  predictions[query] = vote(labels, nearest, k);
}

template <class T>
void launch(const Call& call) {
  if (call.integer("k") > kMaxK) throw bench::plugin::Unsupported("k is at most 128");
  const int64_t m = call.extent("queries", 0);
  if (m == 0) return;
  classify<<<(m + kBlock - 1) / kBlock, kBlock, 0, call.stream()>>>(
      call.input<T>("train"), call.input<int64_t>("labels"), call.input<T>("queries"),
      call.extent("train", 0), m, call.extent("train", 1), static_cast<int>(call.integer("k")),
      call.output<int64_t>("neighbors"), call.output<int64_t>("predictions"));
}

void run(const Call& call) {
  call.holds<float>("train") ? launch<float>(call) : launch<double>(call);
}

BENCH_PLUGIN("knn", "cuda", run)
