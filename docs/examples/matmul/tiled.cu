// A block takes a tile of c, and walks along k in steps of TILE_K, with that part of a and b in
// shared memory. Each thread sums a patch of the tile in registers. matmul.json launches it.

#ifndef TILE_M  // The knobs, for compiling it without matmul.json.
#define TILE_M 64
#define TILE_N 64
#define TILE_K 16
#define PATCH_M 4
#define PATCH_N 4
#endif

// With `--knob GUARD=0,1` there are variants that skip the bounds checks. They are the fastest, and
// right wherever the tiles divide the sizes, but `bench tune` does not let them win.
#ifndef GUARD
#define GUARD 1
#endif

constexpr int kThreads = TILE_M / PATCH_M * (TILE_N / PATCH_N);
// The tile of a is transposed, so that a thread's values lie side by side. The padding spreads the
// writes that transpose it over the banks.
constexpr int kPaddedM = TILE_M + 4;

__device__ float load(const float* matrix, int row, int col, int rows, int cols) {
  return !GUARD || (row < rows && col < cols) ? matrix[static_cast<size_t>(row) * cols + col] : 0;
}

extern "C" __global__ void __launch_bounds__(kThreads)
    matmul(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int m,
           int n, int k) {
  extern __shared__ __align__(16) float a_tile[];
  float* const b_tile = a_tile + TILE_K * kPaddedM;
  const int top = blockIdx.y * TILE_M, left = blockIdx.x * TILE_N;
  const int patch_row = threadIdx.y * PATCH_M, patch_col = threadIdx.x * PATCH_N;
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;

  float sums[PATCH_M][PATCH_N] = {};
  for (int step = 0; step < k; step += TILE_K) {
    for (int at = thread; at < TILE_M * TILE_K; at += kThreads) {
      const int row = at / TILE_K, inner = at % TILE_K;
      a_tile[inner * kPaddedM + row] = load(a, top + row, step + inner, m, k);
    }
    for (int at = thread; at < TILE_K * TILE_N; at += kThreads) {
      b_tile[at] = load(b, step + at / TILE_N, left + at % TILE_N, k, n);
    }
    __syncthreads();
#pragma unroll 8
    for (int inner = 0; inner < TILE_K; ++inner) {
      const float* const as = &a_tile[inner * kPaddedM + patch_row];
      const float* const bs = &b_tile[inner * TILE_N + patch_col];
      for (int i = 0; i < PATCH_M; ++i) {
        for (int j = 0; j < PATCH_N; ++j) sums[i][j] += as[i] * bs[j];
      }
    }
    __syncthreads();
  }

  for (int i = 0; i < PATCH_M; ++i) {
    for (int j = 0; j < PATCH_N; ++j) {
      const int row = top + patch_row + i, col = left + patch_col + j;
      if (!GUARD || (row < m && col < n)) c[static_cast<size_t>(row) * n + col] = sums[i][j];
    }
  }
}
