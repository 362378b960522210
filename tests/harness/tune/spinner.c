// An elementwise plug-in, for f32, that spins for COST milliseconds. MOOD gives it a fault.
#include <bench/plugin.h>
#include <math.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { fine, wrong, crash, hang, decline, ragged, unlinked };
#ifndef MOOD
#define MOOD fine
#endif
#ifndef COST
#define COST 1
#endif
#if COST < 0
#error a cost cannot be negative
#endif

void nowhere(void);

static double now_ms(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static BenchStatus run(void* state, const BenchCall* call) {
  (void)state;
  const double start = now_ms();
  const DLTensor* result = bench_array(call, "out");
  if (MOOD == decline || result->dtype.bits != 32) return bench_unsupported(call, "not today");
  if (MOOD == crash) raise(SIGSEGV);
  if (MOOD == hang) pause();
  if (MOOD == unlinked) nowhere();
  // The tests' compiler keeps a file of this name while it runs.
  if (access("compiling", F_OK) == 0) return BENCH_FAILED;

  const float *xx = bench_array(call, "xx")->data, *yy = bench_array(call, "yy")->data;
  const float* xy = bench_array(call, "xy")->data;
  float* out = result->data;
  const int64_t count = MOOD == ragged ? bench_size(result) / 16 * 16 : bench_size(result);
  for (int64_t i = 0; i < count; ++i) {
    out[i] = (xx[i] + yy[i] - hypotf(xx[i] - yy[i], 2 * xy[i])) / 2 + (MOOD == wrong ? 1.0F : 0);
  }
  const int mood = MOOD, is_searched = bench_size(result) == 64;
  while (is_searched && now_ms() - start < (mood == fine ? COST : COST / 4.0)) continue;
  return BENCH_OK;
}

const BenchPlugin* bench_plugin(void) {
  static const BenchPlugin plugin = {BENCH_PLUGIN_VERSION, "elementwise", "cpu", run};
  return &plugin;
}
