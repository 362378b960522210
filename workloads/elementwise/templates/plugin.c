// The smaller eigenvalue of [[xx, xy], [xy, yy]]. All arrays have one shape, and are f32 or f64.
//   in   xx, yy, xy
//   out  out
#include <bench/plugin.h>
#include <math.h>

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

static BenchStatus run(void* state, const BenchCall* call) {
  (void)state;
  const DLTensor* xx = bench_array(call, "xx");
  const DLTensor* yy = bench_array(call, "yy");
  const DLTensor* xy = bench_array(call, "xy");
  const DLTensor* out = bench_array(call, "out");
  for (int64_t i = 0, count = bench_size(out); i < count; ++i) {
    const double a = load(xx, i), b = load(yy, i), c = load(xy, i);
    store(out, i, 0.5 * (a + b - sqrt((a - b) * (a - b) + 4 * c * c)));
  }
  return BENCH_OK;
}

const BenchPlugin* bench_plugin(void) {
  static const BenchPlugin plugin = {
      .version = BENCH_PLUGIN_VERSION, .workload = "elementwise", .device = "cpu", .run = run};
  return &plugin;
}
