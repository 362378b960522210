// The slice [:, I] of lists of lists. Row r holds the lists from outer[r] up to outer[r + 1], and
// list l holds the values from inner[l] up to inner[l + 1].
//   in   outer[rows + 1], inner[lists + 1], values
//   out  offsets[rows + 1], from 0; items
// Offsets are all int32 or all int64. Values have 4 or 8 bytes, and are copied bit for bit.
#include <bench/plugin.h>
#include <stdlib.h>

static int64_t load(const DLTensor* array, int64_t i) {
  return array->dtype.bits == 32 ? ((const int32_t*)array->data)[i]
                                 : ((const int64_t*)array->data)[i];
}

static void store(const DLTensor* array, int64_t i, int64_t value) {
  if (array->dtype.bits == 32) {
    ((int32_t*)array->data)[i] = (int32_t)value;
  } else {
    ((int64_t*)array->data)[i] = value;
  }
}

static BenchStatus run(void* state, const BenchCall* call) {
  (void)state;
  const char* last = strchr(bench_param(call, "slice")->text, ',') + 1;
  const DLTensor* items = bench_array(call, "items");
  if (strchr(last, ':') != NULL || items == NULL) {
    return bench_unsupported(call, "takes only the slice :,I in packed form");
  }
  const int64_t index = strtoll(last, NULL, 10), width = items->dtype.bits / 8;
  const DLTensor* outer = bench_array(call, "outer");
  const DLTensor* inner = bench_array(call, "inner");
  const DLTensor* offsets = bench_array(call, "offsets");
  const char* values = bench_array(call, "values")->data;

  int64_t written = 0;
  store(offsets, 0, 0);
  for (int64_t row = 0; row + 1 < outer->shape[0]; ++row) {
    const int64_t list = load(outer, index < 0 ? row + 1 : row) + index;
    const int64_t start = load(inner, list), count = load(inner, list + 1) - start;
    memcpy((char*)items->data + written * width, values + start * width, count * width);
    written += count;
    store(offsets, row + 1, written);
  }
  return BENCH_OK;
}

const BenchPlugin* bench_plugin(void) {
  static const BenchPlugin plugin = {
      .version = BENCH_PLUGIN_VERSION, .workload = "ragged", .device = "cpu", .run = run};
  return &plugin;
}
