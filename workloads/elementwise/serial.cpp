// The plain loop. Under the root stands (xx - yy)^2 + 4 xy^2: the same sum as the formula's, but
// it cannot cancel or go below zero.
#include <cmath>

#include "harness/core/registry.hpp"
#include "workloads/elementwise/workload.hpp"

namespace bench::elementwise {
namespace {

template <class T>
class Serial final : public Kernel {
 public:
  explicit Serial(const Problem& problem) : count_(count_of(problem)) {}

  void run(const Call& call) override {
    const auto [xx, yy, xy, out] = data_of<T>(call);
    for (std::int64_t i = 0; i < count_; ++i) {
      const T gap = xx[i] - yy[i];
      out[i] = (xx[i] + yy[i] - std::sqrt(gap * gap + 4 * xy[i] * xy[i])) / 2;
    }
  }

 private:
  std::int64_t count_;
};

const Registration kSerial(Implementation{.workload = "elementwise",
                                          .name = "serial",
                                          .device = "cpu",
                                          .summary = "one plain loop",
                                          .setup = setup_by_precision<Serial>});

}  // namespace
}  // namespace bench::elementwise
