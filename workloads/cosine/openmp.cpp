// For unit vectors the similarity is 1 - |a - b|^2 / 2, so the most similar is the nearest, which
// the shared CPU search finds.
#include <algorithm>
#include <cmath>

#include "frameworks/cpu/memory.hpp"
#include "harness/core/registry.hpp"
#include "workloads/cosine/workload.hpp"
#include "workloads/search/cpu/nearest.hpp"

namespace bench::cosine {
namespace {

search::cpu::Sizes search_sizes(const Sizes& sizes) {
  return {.rows = sizes.count,
          .queries = sizes.count,
          .dim = sizes.dim,
          .k = 1,
          .among = sizes.among == Among::all ? search::cpu::Among::other_rows
                                             : search::cpu::Among::earlier_rows};
}

/// False for a zero vector, which stays one. Memory bounds this, so it needs no wide vectors.
template <class T>
bool normalize(const T* vector, std::int64_t dim, T* unit) {
  T squared_norm = 0;
#pragma omp simd reduction(+ : squared_norm)
  for (std::int64_t i = 0; i < dim; ++i) squared_norm += vector[i] * vector[i];
  const T factor = squared_norm > 0 ? 1 / std::sqrt(squared_norm) : 0;
  for (std::int64_t i = 0; i < dim; ++i) unit[i] = vector[i] * factor;
  return squared_norm > 0;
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
    const auto report = [&](std::int64_t row, std::span<const search::cpu::Neighbor<T>> nearest) {
      const auto [distance, match] = nearest.front();
      const bool found = match != search::cpu::kNoRow;
      data.match[row] = found ? match : kNoMatch;
      data.match_id[row] = found ? data.ids[match] : kNoMatch;
      data.similarity[row] = found ? std::max<T>(1 - distance / 2, -1) : 0;
    };
    const search::cpu::Points<T> units = {units_.data(), sizes_.dim, is_zero_.data()};
    search_.run({.rows = units, .queries = units, .sink = report});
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
