// A cosine kernel that does all its work in one launch. The answer is right, but on a GPU that
// drives a display a large case ends in "the launch timed out and was terminated".
// `bench inspect` warns of it on any GPU.

#include <bench/plugin.hpp>

__global__ void most_similar(const float* vectors, const std::int64_t* ids, std::int64_t* match,
                             std::int64_t* match_id, float* similarity, std::int64_t count, int dim,
                             bool earlier) {
  const std::int64_t row = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (row >= count) return;
  std::int64_t best = -1;
  float highest = 0;
  for (std::int64_t other = 0; other < (earlier ? row : count); ++other) {
    float ab = 0;
    float aa = 0;
    float bb = 0;
    for (int column = 0; column < dim; ++column) {
      const float a = vectors[row * dim + column];
      const float b = vectors[other * dim + column];
      ab += a * b;
      aa += a * a;
      bb += b * b;
    }
    if (other == row || aa == 0 || bb == 0) continue;
    const float cosine = ab / (sqrtf(aa) * sqrtf(bb));
    if (best < 0 || cosine > highest) {
      best = other;
      highest = cosine;
    }
  }
  match[row] = best;
  match_id[row] = best < 0 ? -1 : ids[best];
  similarity[row] = fminf(fmaxf(highest, -1), 1);
}

void run(const bench::plugin::Call& call) {
  const std::int64_t count = call.extent("vectors", 0);
  most_similar<<<count / 128 + 1, 128, 0, call.stream()>>>(
      call.input<float>("vectors"), call.input<std::int64_t>("ids"),
      call.output<std::int64_t>("match"), call.output<std::int64_t>("match_id"),
      call.output<float>("similarity"), count, call.extent("vectors", 1),
      call.text("among") == "earlier");
}

BENCH_PLUGIN("cosine", "cuda", run)
