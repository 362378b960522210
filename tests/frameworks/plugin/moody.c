// An elementwise plug-in, for f32, with the fault that $FAULT names.
#include <bench/plugin.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int has_fault(const char* name) {
  const char* fault = getenv("FAULT");
  return fault != NULL && strcmp(fault, name) == 0;
}

static BenchStatus run(void* state, const BenchCall* call) {
  (void)state;
  static float first_answer[64];
  static int calls = 0;
  float* xx = bench_array(call, "xx")->data;
  const float *yy = bench_array(call, "yy")->data, *xy = bench_array(call, "xy")->data;
  float* out = bench_array(call, "out")->data;
  const int64_t count = bench_size(bench_array(call, "out"));
  if (count > 64) return bench_unsupported(call, "takes at most 64 elements");

  puts("{ noise from the plug-in");
  if (has_fault("crash")) raise(SIGSEGV);
  if (has_fault("hang")) pause();
  if (has_fault("status")) return BENCH_FAILED;
  if (has_fault("lazy") && calls++ > 0) return BENCH_OK;
  for (int64_t i = 0; i < count; ++i) {
    out[i] = (xx[i] + yy[i] - hypotf(xx[i] - yy[i], 2 * xy[i])) / 2;
  }
  if (has_fault("wrong")) out[5] += 1;
  // Once in a folder, whatever the process.
  if (has_fault("rare") && calls++ == 1 && mkdir("struck", S_IRWXU) == 0) out[5] += 1;
  if (has_fault("overrun")) out[count] = 0;
  if (has_fault("input")) xx[0] = -1;
  if (has_fault("remember")) {
    if (calls++ == 0) memcpy(first_answer, out, count * sizeof(float));
    memcpy(out, first_answer, count * sizeof(float));
  }
  return BENCH_OK;
}

const BenchPlugin* bench_plugin(void) {
  static BenchPlugin plugin = {
      .version = BENCH_PLUGIN_VERSION, .workload = "elementwise", .device = "cpu", .run = run};
  if (has_fault("version")) plugin.version = 99;
  if (has_fault("no run")) plugin.run = NULL;
  if (has_fault("no workload")) plugin.workload = NULL;
  if (has_fault("workload")) plugin.workload = "elementwize";
  if (has_fault("device")) plugin.device = "gpu";
  if (has_fault("crash on load")) raise(SIGSEGV);
  return has_fault("null") ? NULL : &plugin;
}
