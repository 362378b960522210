// Each vector's most similar other vector. Floats are f32 or f64, and integers are int64.
//   in   vectors[n, dim], ids[n]
//   out  match[n], match_id[n], similarity[n]; -1, -1 and 0 where there is no candidate
// A zero vector has no match and is nobody's. With among=earlier, only earlier rows are candidates.
#include <bench/plugin.hpp>

using bench::plugin::Call;
using std::int64_t;

constexpr int kBlock = 128;

template <class T>
__device__ T dot(const T* a, const T* b, int64_t dim) {
  T sum = 0;
  for (int64_t axis = 0; axis < dim; ++axis) sum += a[axis] * b[axis];
  return sum;
}

template <class T>
__global__ void search(const T* vectors, const int64_t* ids, int64_t n, int64_t dim,
                       bool only_earlier, int64_t* match, int64_t* match_id, T* similarity) {
  const int64_t row = int64_t{blockIdx.x} * kBlock + threadIdx.x;
  if (row >= n) return;
  const T* own = vectors + row * dim;
  const T own_norm = sqrt(dot(own, own, dim));
  int64_t best = -1;
  T highest = 0;
  for (int64_t other = 0; other < (only_earlier ? row : n); ++other) {
    const T* candidate = vectors + other * dim;
    const T norm = sqrt(dot(candidate, candidate, dim));
    if (other == row || own_norm == 0 || norm == 0) continue;
    const T cosine = dot(own, candidate, dim) / own_norm / norm;
    if (best < 0 || cosine > highest) best = other, highest = cosine;
  }
  match[row] = best;
  match_id[row] = best < 0 ? -1 : ids[best];
  similarity[row] = fmin(T{1}, fmax(T{-1}, highest));
}

template <class T>
void launch(const Call& call) {
  const int64_t n = call.extent("vectors", 0);
  if (n == 0) return;
  search<<<(n + kBlock - 1) / kBlock, kBlock, 0, call.stream()>>>(
      call.input<T>("vectors"), call.input<int64_t>("ids"), n, call.extent("vectors", 1),
      call.text("among") == "earlier", call.output<int64_t>("match"),
      call.output<int64_t>("match_id"), call.output<T>("similarity"));
}

void run(const Call& call) {
  call.holds<float>("vectors") ? launch<float>(call) : launch<double>(call);
}

BENCH_PLUGIN("cosine", "cuda", run)
