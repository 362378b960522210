#include "harness/core/registry.hpp"
#include "workloads/cosine/by_index.hpp"

namespace bench::cosine {
namespace {

template <class T>
struct OpenMp final : ByIndex<T> {
  explicit OpenMp(const Problem& problem) : ByIndex<T>(problem, std::nullopt) {}

  void run(const Call& call) override {
    const Data<T> data = data_of<T>(call);
    this->find_matches(data, call.stream);
    for (std::int64_t row = 0; row < this->count(); ++row) {
      data.match_id[row] = data.match[row] == kNoMatch ? kNoMatch : data.ids[data.match[row]];
    }
  }
};

const Registration kOpenMp(Implementation{
    .workload = "cosine",
    .name = "openmp",
    .device = "cpu",
    .summary = "normalises once, filters each pair once in SIMD tiles, measures the rest exactly",
    .setup = setup_by_precision<OpenMp>});

}  // namespace
}  // namespace bench::cosine
