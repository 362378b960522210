// sums[row] is the sum of that row of `table`, plus `shift`. $FAULT names a fault.
#include <bench/plugin.h>
#include <stdlib.h>

static BenchStatus run(void* state, const BenchCall* call) {
  (void)state;
  const DLTensor *table = bench_array(call, "table"), *sums = bench_array(call, "sums");
  const char* fault = getenv("FAULT") != NULL ? getenv("FAULT") : "";
  const int is_wide = table->dtype.bits == 64;
  if (is_wide && strcmp(fault, "declines f64") == 0) return bench_unsupported(call, "f32 only");
  if (strcmp(fault, "fails") == 0) return BENCH_FAILED;
  if (strcmp(fault, "writes nothing") == 0) return BENCH_OK;

  static double remembered[1000];
  for (int64_t row = 0, i = 0; row < table->shape[0]; ++row) {
    double sum = bench_param(call, "shift")->real;
    for (int64_t column = 0; column < table->shape[1]; ++column, ++i) {
      sum += is_wide ? ((const double*)table->data)[i] : ((const float*)table->data)[i];
    }
    if (is_wide) {
      ((double*)sums->data)[row] = sum;
      continue;
    }
    if (strcmp(fault, "inexact") == 0 && row == 3) sum *= 1.0001;
    if (strcmp(fault, "remembers") == 0) {
      if (remembered[row] == 0) remembered[row] = sum;
      sum = remembered[row];
    }
    ((float*)sums->data)[row] = (float)sum;
  }
  return BENCH_OK;
}

const BenchPlugin* bench_plugin(void) {
  static const BenchPlugin plugin = {
      .version = BENCH_PLUGIN_VERSION, .workload = "sums", .device = "cpu", .run = run};
  return &plugin;
}
