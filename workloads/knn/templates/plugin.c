// k-nearest-neighbour classification. Floats are f32 or f64, and integers are int64.
//   in   train[n, dim], labels[n], queries[m, dim]
//   out  neighbors[m, k], nearest first; predictions[m], their vote, which the lowest class wins
#include <bench/plugin.h>
#include <math.h>

enum { MAX_K = 1024 };

static double load(const DLTensor* array, int64_t i) {
  return array->dtype.bits == 32 ? ((const float*)array->data)[i] : ((const double*)array->data)[i];
}

static void find_nearest(const DLTensor* train, const DLTensor* queries, int64_t query, int64_t k,
                         int64_t* nearest) {
  const int64_t dim = train->shape[1];
  double distances[MAX_K];
  for (int64_t place = 0; place < k; ++place) distances[place] = INFINITY;
  for (int64_t row = 0; row < train->shape[0]; ++row) {
    double distance = 0;
    for (int64_t axis = 0; axis < dim; ++axis) {
      const double gap = load(queries, query * dim + axis) - load(train, row * dim + axis);
      distance += gap * gap;
    }
    if (distance >= distances[k - 1]) continue;
    int64_t place = k - 1;
    for (; place > 0 && distance < distances[place - 1]; --place) {
      distances[place] = distances[place - 1];
      nearest[place] = nearest[place - 1];
    }
    distances[place] = distance;
    nearest[place] = row;
  }
}

static int64_t vote(const int64_t* labels, const int64_t* nearest, int64_t k) {
  int64_t winner = 0, most = 0;
  for (int64_t i = 0; i < k; ++i) {
    const int64_t label = labels[nearest[i]];
    int64_t votes = 0;
    for (int64_t j = 0; j < k; ++j) votes += labels[nearest[j]] == label;
    if (votes > most || (votes == most && label < winner)) winner = label, most = votes;
  }
  return winner;
}

static BenchStatus run(void* state, const BenchCall* call) {
  (void)state;
  const int64_t k = bench_param(call, "k")->integer;
  if (k > MAX_K) return bench_unsupported(call, "k is at most 1024");
  const DLTensor* train = bench_array(call, "train");
  const DLTensor* queries = bench_array(call, "queries");
  const int64_t* labels = bench_array(call, "labels")->data;
  int64_t* neighbors = bench_array(call, "neighbors")->data;
  int64_t* predictions = bench_array(call, "predictions")->data;
  for (int64_t query = 0; query < queries->shape[0]; ++query) {
    find_nearest(train, queries, query, k, neighbors + query * k);
    predictions[query] = vote(labels, neighbors + query * k, k);
  }
  return BENCH_OK;
}

const BenchPlugin* bench_plugin(void) {
  static const BenchPlugin plugin = {
      .version = BENCH_PLUGIN_VERSION, .workload = "knn", .device = "cpu", .run = run};
  return &plugin;
}
