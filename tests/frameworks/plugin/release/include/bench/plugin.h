/* The interface between bench and a plug-in: a shared library that exports `bench_plugin`.
 *
 * Structs that bench fills only ever grow at their end. Any other change raises
 * BENCH_PLUGIN_VERSION, and bench refuses a version that it does not know. */
#ifndef BENCH_PLUGIN_H
#define BENCH_PLUGIN_H

#include <stdint.h>
#include <string.h>

#include "dlpack/dlpack.h"

#define BENCH_PLUGIN_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

typedef enum BenchStatus {
  BENCH_OK = 0,
  BENCH_FAILED = 1,      /* Reported as `crashed`. */
  BENCH_UNSUPPORTED = 2, /* Not for these types, shapes or parameters. */
  BENCH_UNAVAILABLE = 3  /* Not on this machine. */
} BenchStatus;

/* Row-major and dense, with no byte offset. */
typedef struct BenchArray {
  const char* name;
  DLTensor tensor;
} BenchArray;

typedef enum BenchParamKind { BENCH_INTEGER = 0, BENCH_REAL = 1, BENCH_TEXT = 2 } BenchParamKind;

typedef struct BenchParam {
  const char* name;
  BenchParamKind kind;
  int64_t integer;
  double real;      /* Set for integers too. */
  const char* text; /* Set for every kind. */
} BenchParam;

/* One call. It and all that it points to last until the function that was given it returns. */
typedef struct BenchCall {
  const BenchArray* inputs;
  const BenchArray* outputs;
  const BenchParam* params;
  int32_t input_count;
  int32_t output_count;
  int32_t param_count;
  /* The CPU threads that may be used. */
  int32_t threads;
  /* Long work should be split into launches shorter than this. 0 is no limit. */
  double max_launch_ms;
  /* The cudaStream_t that is timed. All work goes on it. Null on the CPU and in `setup`. */
  void* stream;
  /* Says why, ahead of returning anything but BENCH_OK. The text is copied. */
  void (*explain)(const struct BenchCall* call, const char* reason);
  /* Null unless `bench diff` is tracing. Copies a dense intermediate array, in stream order. */
  void (*publish)(const struct BenchCall* call, const char* name, const DLTensor* tensor);
  /* bench's own. */
  void* context;
} BenchCall;

typedef struct BenchPlugin {
  /* BENCH_PLUGIN_VERSION. */
  uint32_t version;
  const char* workload;
  /* "cpu" or "cuda": where the arrays are. */
  const char* device;
  /* Timed. Turns the inputs into all of the outputs. */
  BenchStatus (*run)(void* state, const BenchCall* call);

  /* The rest may be null. */

  /* Untimed, once for each case. May allocate and plan. The arrays have no data. */
  BenchStatus (*setup)(void** state, const BenchCall* call);
  /* Follows each `setup` that returned BENCH_OK. */
  void (*teardown)(void* state);
} BenchPlugin;

/* The one function that a plug-in defines. */
__attribute__((visibility("default"))) const BenchPlugin* bench_plugin(void);

/* Look-ups by name, which give null for a name that is not there. */

/* NOLINTBEGIN(modernize-use-nullptr): this is C. */
static inline const DLTensor* bench_array(const BenchCall* call, const char* name) {
  for (int32_t i = 0; i < call->input_count; ++i) {
    if (strcmp(call->inputs[i].name, name) == 0) return &call->inputs[i].tensor;
  }
  for (int32_t i = 0; i < call->output_count; ++i) {
    if (strcmp(call->outputs[i].name, name) == 0) return &call->outputs[i].tensor;
  }
  return NULL;
}

static inline const BenchParam* bench_param(const BenchCall* call, const char* name) {
  for (int32_t i = 0; i < call->param_count; ++i) {
    if (strcmp(call->params[i].name, name) == 0) return &call->params[i];
  }
  return NULL;
}
/* NOLINTEND(modernize-use-nullptr) */

/* The number of elements. */
static inline int64_t bench_size(const DLTensor* tensor) {
  int64_t size = 1;
  for (int axis = 0; axis < tensor->ndim; ++axis) size *= tensor->shape[axis];
  return size;
}

/* For `return bench_unsupported(call, "needs f32");`. */
static inline BenchStatus bench_unsupported(const BenchCall* call, const char* reason) {
  call->explain(call, reason);
  return BENCH_UNSUPPORTED;
}

#ifdef __cplusplus
}
#endif

#endif
