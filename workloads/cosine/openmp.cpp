// For unit vectors the similarity is 1 - |a - b|^2 / 2, so the most similar is the nearest, which
// the shared CPU search finds.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/core/registry.hpp"
#include "kernels/cpu/memory.hpp"
#include "workloads/cosine/workload.hpp"
#include "workloads/search/cpu/nearest.hpp"

namespace bench::cosine {
namespace {

static_assert(kNoMatch == search::cpu::kNoRow);

search::cpu::Sizes search_sizes(const Sizes& sizes) {
  return {.rows = sizes.count,
          .queries = sizes.count,
          .dim = sizes.dim,
          .k = 1,
          .among = sizes.among == Among::all ? search::cpu::Among::other_rows
                                             : search::cpu::Among::earlier_rows};
}

template <class T>
T dot(const T* a, const T* b, std::int64_t dim) {
  constexpr int kSums = 16;  // Separate sums are what lets the compiler use vectors.
  T sums[kSums] = {};
  std::int64_t i = 0;
  for (; i + kSums <= dim; i += kSums) {
    for (int j = 0; j < kSums; ++j) sums[j] += a[i + j] * b[i + j];
  }
  return std::inner_product(a + i, a + dim, b + i, std::reduce(sums, sums + kSums));
}

/// False for a zero vector, which stays one.
template <class T>
bool normalize(const T* vector, std::int64_t dim, T* unit) {
  const T norm = std::sqrt(dot(vector, vector, dim));
  const T factor = norm > 0 ? 1 / norm : 0;
  for (std::int64_t i = 0; i < dim; ++i) unit[i] = vector[i] * factor;
  return norm > 0;
}

template <class T>
class OpenMp final : public Kernel {
 public:
  explicit OpenMp(const Problem& problem)
      : sizes_(sizes_of(problem)),
        threads_(problem.threads),
        units_(sizes_.count * sizes_.dim),
        is_zero_(sizes_.count),
        search_(search_sizes(sizes_), threads_) {}

  void run(const Call& call) override {
    const Data<T> data = data_of<T>(call);
#pragma omp parallel for num_threads(threads_) schedule(static)
    for (std::int64_t row = 0; row < sizes_.count; ++row) {
      is_zero_[row] =
          !normalize(data.vectors + row * sizes_.dim, sizes_.dim, &units_[row * sizes_.dim]);
    }
    const search::cpu::Points<T> units = {units_.data(), sizes_.dim, is_zero_.data()};
    const auto describe = [&](search::cpu::Range rows) {
      for (std::int64_t row = rows.first; row < rows.end(); ++row) {
        const std::int64_t match = data.match[row];
        const bool found = match != kNoMatch;
        data.match_id[row] = found ? data.ids[match] : kNoMatch;
        data.similarity[row] =
            found ? std::clamp<T>(dot(units[row], units[match], sizes_.dim), -1, 1) : 0;
      }
    };
    search_.run({.rows = units, .queries = units, .neighbors = data.match, .on_found = describe});
  }

 private:
  Sizes sizes_;
  int threads_;
  cpu::Buffer<T> units_;
  cpu::Buffer<bool> is_zero_;
  search::cpu::NearestSearch<T> search_;
};

const Registration kOpenMp(Implementation{
    .workload = "cosine",
    .name = "openmp",
    .device = "cpu",
    .summary = "normalises once, filters each pair once in SIMD tiles, measures the rest exactly",
    .setup = setup_by_precision<OpenMp>});

}  // namespace
}  // namespace bench::cosine
