// A thread takes a tile of c, and walks along k in steps of TILE_K, so that the parts of a and b
// that it needs stay in the cache. Within a tile, a patch of c is summed in vector registers.
#include <bench/plugin.h>

#ifndef TILE_M  // The knobs, for compiling it without matmul.json.
#define TILE_M 64
#define TILE_N 128
#define TILE_K 128
#define PATCH_M 4
#define PATCH_N 32
#endif

typedef struct {
  const float* a;
  const float* b;
  float* c;
  int64_t m, n, k;
} Product;

static int64_t least(int64_t x, int64_t y) { return x < y ? x : y; }

// Inlined, so that for a whole patch the loops have constant bounds.
static inline __attribute__((always_inline)) void add_to_patch(Product p, int64_t row, int64_t col,
                                                               int64_t step, int rows, int cols) {
  float sums[PATCH_M][PATCH_N] = {0};
  for (int64_t inner = step; inner < least(step + TILE_K, p.k); ++inner) {
    for (int i = 0; i < rows; ++i) {
      const float a = p.a[(row + i) * p.k + inner];
#pragma omp simd
      for (int j = 0; j < cols; ++j) sums[i][j] += a * p.b[inner * p.n + col + j];
    }
  }
  for (int i = 0; i < rows; ++i) {
    float* const c = &p.c[(row + i) * p.n + col];
    for (int j = 0; j < cols; ++j) c[j] = step == 0 ? sums[i][j] : c[j] + sums[i][j];
  }
}

static void add_to_tile(Product p, int64_t top, int64_t left, int64_t step) {
  const int64_t bottom = least(top + TILE_M, p.m), right = least(left + TILE_N, p.n);
  for (int64_t col = left; col < right; col += PATCH_N) {
    for (int64_t row = top; row < bottom; row += PATCH_M) {
      const int rows = (int)least(PATCH_M, bottom - row), cols = (int)least(PATCH_N, right - col);
      if (rows == PATCH_M && cols == PATCH_N) {
        add_to_patch(p, row, col, step, PATCH_M, PATCH_N);
      } else {
        add_to_patch(p, row, col, step, rows, cols);
      }
    }
  }
}

static BenchStatus run(void* state, const BenchCall* call) {
  (void)state;
  const DLTensor *a = bench_array(call, "a"), *b = bench_array(call, "b");
  if (a->dtype.bits != 32) return bench_unsupported(call, "takes f32 alone");
  const Product p = {a->data,     b->data,     bench_array(call, "c")->data,
                     a->shape[0], b->shape[1], a->shape[1]};
#pragma omp parallel for collapse(2) num_threads(call->threads)
  for (int64_t top = 0; top < p.m; top += TILE_M) {
    for (int64_t left = 0; left < p.n; left += TILE_N) {
      for (int64_t step = 0; step < p.k; step += TILE_K) add_to_tile(p, top, left, step);
    }
  }
  return BENCH_OK;
}

const BenchPlugin* bench_plugin(void) {
  static const BenchPlugin plugin = {BENCH_PLUGIN_VERSION, "matmul", "cpu", run};
  return &plugin;
}
