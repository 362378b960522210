// The plain algorithm: compute the norms, then compare each row with each of its candidates.
#include <algorithm>
#include <cmath>
#include <vector>

#include "harness/core/registry.hpp"
#include "workloads/cosine/workload.hpp"

namespace bench::cosine {
namespace {

template <class T>
class Serial final : public Kernel {
 public:
  explicit Serial(const Problem& problem) : sizes_(sizes_of(problem)), norms_(sizes_.count) {}

  void run(const Call& call) override {
    const Data<T> data = data_of<T>(call);
    for (std::int64_t row = 0; row < sizes_.count; ++row) {
      norms_[row] = std::sqrt(dot(data.vectors, row, row));
    }
    for (std::int64_t row = 0; row < sizes_.count; ++row) match_row(data, row);
  }

 private:
  T dot(const T* vectors, std::int64_t row, std::int64_t other) const {
    const T* const a = vectors + row * sizes_.dim;
    const T* const b = vectors + other * sizes_.dim;
    T sum = 0;
    for (std::int64_t i = 0; i < sizes_.dim; ++i) sum += a[i] * b[i];
    return sum;
  }

  void match_row(const Data<T>& data, std::int64_t row) const {
    std::int64_t match = kNoMatch;
    T best = 0;
    const std::int64_t end = sizes_.among == Among::earlier ? row : sizes_.count;
    for (std::int64_t other = 0; other < end; ++other) {
      if (other == row || norms_[row] == 0 || norms_[other] == 0) continue;
      const T similarity = dot(data.vectors, row, other) / (norms_[row] * norms_[other]);
      if (match == kNoMatch || similarity > best) {
        match = other;
        best = similarity;
      }
    }
    data.match[row] = match;
    data.match_id[row] = match == kNoMatch ? kNoMatch : data.ids[match];
    data.similarity[row] = std::clamp<T>(best, -1, 1);  // Rounding can pass either end.
  }

  Sizes sizes_;
  std::vector<T> norms_;
};

const Registration kSerial(Implementation{.workload = "cosine",
                                          .name = "serial",
                                          .device = "cpu",
                                          .summary = "norms once, then one pair at a time",
                                          .setup = setup_by_precision<Serial>});

}  // namespace
}  // namespace bench::cosine
