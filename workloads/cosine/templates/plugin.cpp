// Each vector's most similar other vector. Floats are f32 or f64, and integers are int64.
//   in   vectors[n, dim], ids[n]
//   out  match[n], match_id[n], similarity[n]; -1, -1 and 0 where there is no candidate
// A zero vector has no match and is nobody's. With among=earlier, only earlier rows are candidates.
#include <algorithm>
#include <bench/plugin.hpp>
#include <cmath>
#include <numeric>
#include <vector>

using bench::plugin::Call;

template <class T>
void search(const Call& call) {
  const T* vectors = call.input<T>("vectors");
  const auto* ids = call.input<std::int64_t>("ids");
  auto* match = call.output<std::int64_t>("match");
  auto* match_id = call.output<std::int64_t>("match_id");
  T* similarity = call.output<T>("similarity");
  const std::int64_t n = call.extent("vectors", 0), dim = call.extent("vectors", 1);
  const bool only_earlier = call.text("among") == "earlier";
  const auto dot = [&](std::int64_t a, std::int64_t b) {
    return std::transform_reduce(vectors + a * dim, vectors + (a + 1) * dim, vectors + b * dim,
                                 T{});
  };

  std::vector<T> norms(n);
  for (std::int64_t row = 0; row < n; ++row) norms[row] = std::sqrt(dot(row, row));
  for (std::int64_t row = 0; row < n; ++row) {
    std::int64_t best = -1;
    T highest = 0;
    for (std::int64_t other = 0; other < (only_earlier ? row : n); ++other) {
      if (other == row || norms[row] == 0 || norms[other] == 0) continue;
      const T cosine = dot(row, other) / norms[row] / norms[other];
      if (best < 0 || cosine > highest) best = other, highest = cosine;
    }
    match[row] = best;
    match_id[row] = best < 0 ? -1 : ids[best];
    similarity[row] = std::clamp<T>(highest, -1, 1);
  }
}

void run(const Call& call) {
  call.holds<float>("vectors") ? search<float>(call) : search<double>(call);
}

BENCH_PLUGIN("cosine", "cpu", run)
