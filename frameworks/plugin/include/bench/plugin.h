/* The interface between bench and a plug-in: a shared library that exports `bench_plugin`, or
 * `bench_kernels` if it holds several.
 *
 * Structs that bench fills only ever grow at their end. Any other change raises
 * BENCH_PLUGIN_VERSION, and bench refuses a version that it does not know. */
#ifndef BENCH_PLUGIN_H
#define BENCH_PLUGIN_H

#include <stdint.h>
#include <string.h>

#include "dlpack/dlpack.h"
#include "narrow.h"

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

/* The values of a tensor's `dtype.code`. They are DLPack 1.1's, which older headers lack. */
typedef enum BenchTypeCode {
  BENCH_INT = 0,
  BENCH_UINT = 1,
  BENCH_FLOAT = 2,
  BENCH_BFLOAT = 4,
  BENCH_COMPLEX = 5, /* Pairs of floats or doubles, the real part first. */
  BENCH_BOOL = 6,    /* One byte, 0 or 1. */
  BENCH_F8E4M3 = 10,
  BENCH_F8E5M2 = 12
} BenchTypeCode;

/* Row-major and dense, with no byte offset. */
typedef struct BenchArray {
  const char* name;
  DLTensor tensor;
} BenchArray;

typedef enum BenchParamKind {
  BENCH_INTEGER = 0,
  BENCH_REAL = 1,
  BENCH_TEXT = 2,
  BENCH_BOOLEAN = 3
} BenchParamKind;

typedef struct BenchParam {
  const char* name;
  BenchParamKind kind;
  int64_t integer;  /* 1 for true and 0 for false. */
  double real;      /* Set for every kind but text. */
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
  /* Names the algorithm that was chosen, in `setup` or `run`. The text is copied. */
  void (*set_path)(const struct BenchCall* call, const char* path);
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

typedef struct BenchKernel {
  /* Letters, digits, '_' and '-'. */
  const char* name;
  BenchPlugin plugin;
} BenchKernel;

/* A plug-in defines one of these two. The list of kernels ends with a null name, and they all
 * have one workload and one device. */
__attribute__((visibility("default"))) const BenchPlugin* bench_plugin(void);
__attribute__((visibility("default"))) const BenchKernel* bench_kernels(void);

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

/* Element `i` of a float array of any width on the CPU. Simple, and slower than a typed pointer. */
static inline double bench_load(const DLTensor* array, int64_t i) {
  const int code = array->dtype.code, bits = array->dtype.bits;
  if (bits == 64) return ((const double*)array->data)[i];
  if (bits == 32) return ((const float*)array->data)[i];
  if (code == BENCH_FLOAT) return bench_widen(((const uint16_t*)array->data)[i], 5, 10);
  if (code == BENCH_BFLOAT) return bench_widen(((const uint16_t*)array->data)[i], 8, 7);
  if (code == BENCH_F8E4M3) return bench_widen(((const uint8_t*)array->data)[i], 4, 3);
  return bench_widen(((const uint8_t*)array->data)[i], 5, 2);
}

static inline void bench_store(const DLTensor* array, int64_t i, double value) {
  const int code = array->dtype.code, bits = array->dtype.bits;
  if (bits == 64) {
    ((double*)array->data)[i] = value;
  } else if (bits == 32) {
    ((float*)array->data)[i] = (float)value;
  } else if (bits == 16) {
    ((uint16_t*)array->data)[i] =
        (uint16_t)(code == BENCH_FLOAT ? bench_narrow((float)value, 5, 10)
                                       : bench_narrow((float)value, 8, 7));
  } else {
    ((uint8_t*)array->data)[i] = (uint8_t)(code == BENCH_F8E4M3 ? bench_narrow((float)value, 4, 3)
                                                                : bench_narrow((float)value, 5, 2));
  }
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
