// Each vector's most similar other vector. Floats are f32 or f64, and integers are int64.
//   in   vectors[n, dim], ids[n]
//   out  match[n], match_id[n], similarity[n]; -1, -1 and 0 where there is no candidate
// A zero vector has no match and is nobody's. With among=earlier, only earlier rows are candidates.
#include <bench/plugin.h>
#include <math.h>
#include <stdlib.h>

static double load(const DLTensor* array, int64_t i) {
  return array->dtype.bits == 32 ? ((const float*)array->data)[i] : ((const double*)array->data)[i];
}

static void store(const DLTensor* array, int64_t i, double value) {
  if (array->dtype.bits == 32) {
    ((float*)array->data)[i] = (float)value;
  } else {
    ((double*)array->data)[i] = value;
  }
}

static double dot(const DLTensor* vectors, int64_t a, int64_t b) {
  const int64_t dim = vectors->shape[1];
  double sum = 0;
  for (int64_t i = 0; i < dim; ++i) sum += load(vectors, a * dim + i) * load(vectors, b * dim + i);
  return sum;
}

// Untimed. The state is room for the norms.
static BenchStatus setup(void** state, const BenchCall* call) {
  *state = calloc(bench_array(call, "vectors")->shape[0] + 1, sizeof(double));
  return *state != NULL ? BENCH_OK : bench_unsupported(call, "no memory for the norms");
}

static BenchStatus run(void* state, const BenchCall* call) {
  const DLTensor* vectors = bench_array(call, "vectors");
  const int64_t* ids = bench_array(call, "ids")->data;
  int64_t* match = bench_array(call, "match")->data;
  int64_t* match_id = bench_array(call, "match_id")->data;
  const int64_t n = vectors->shape[0];
  const int only_earlier = strcmp(bench_param(call, "among")->text, "earlier") == 0;

  double* norms = state;
  for (int64_t row = 0; row < n; ++row) norms[row] = sqrt(dot(vectors, row, row));
  for (int64_t row = 0; row < n; ++row) {
    int64_t best = -1;
    double highest = 0;
    for (int64_t other = 0; other < (only_earlier ? row : n); ++other) {
      if (other == row || norms[row] == 0 || norms[other] == 0) continue;
      const double cosine = dot(vectors, row, other) / norms[row] / norms[other];
      if (best < 0 || cosine > highest) best = other, highest = cosine;
    }
    match[row] = best;
    match_id[row] = best < 0 ? -1 : ids[best];
    store(bench_array(call, "similarity"), row, fmin(1, fmax(-1, highest)));
  }
  return BENCH_OK;
}

const BenchPlugin* bench_plugin(void) {
  static const BenchPlugin plugin = {.version = BENCH_PLUGIN_VERSION,
                                     .workload = "cosine",
                                     .device = "cpu",
                                     .run = run,
                                     .setup = setup,
                                     .teardown = free};
  return &plugin;
}
