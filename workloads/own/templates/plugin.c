// out = a * x + y, in f32 or f64.
#include <bench/plugin.h>

static BenchStatus run(void* state, const BenchCall* call) {
  (void)state;
  const double a = bench_param(call, "a")->real;
  const DLTensor* out = bench_array(call, "out");
  const int64_t n = bench_size(out);
  if (out->dtype.bits == 32) {
    const float *x = bench_array(call, "x")->data, *y = bench_array(call, "y")->data;
    for (int64_t i = 0; i < n; ++i) ((float*)out->data)[i] = (float)a * x[i] + y[i];
  } else {
    const double *x = bench_array(call, "x")->data, *y = bench_array(call, "y")->data;
    for (int64_t i = 0; i < n; ++i) ((double*)out->data)[i] = a * x[i] + y[i];
  }
  return BENCH_OK;
}

const BenchPlugin* bench_plugin(void) {
  static const BenchPlugin plugin = {
      .version = BENCH_PLUGIN_VERSION, .workload = "@NAME@", .device = "cpu", .run = run};
  return &plugin;
}
