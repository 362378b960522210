#include "workloads/elementwise/cases.hpp"

#include "harness/core/dice.hpp"

namespace bench::elementwise {
namespace {

Params shape(std::int64_t rows, std::int64_t cols, const char* distribution = "normal") {
  return {{"rows", rows}, {"cols", cols}, {"distribution", distribution}};
}

}  // namespace

std::vector<Params> awkward_cases() {
  std::vector<Params> cases{shape(0, 5), shape(5, 0)};
  // Every remainder of a 16-byte access, and the edges of vectors and blocks.
  for (const std::int64_t cols : {1, 2, 3, 4, 5, 15, 17, 255, 256, 1023, 1025, 4099}) {
    cases.push_back(shape(1, cols));
  }
  // More than one block for each thread of a CPU, or each multiprocessor of a GPU.
  cases.push_back(shape(1201, 1001));
  for (const char* distribution : kDistributions) cases.push_back(shape(37, 1001, distribution));
  return cases;
}

Params random_case(std::uint64_t seed) {
  Dice dice(seed);
  const std::int64_t rows = dice.size(0, 300);
  const std::int64_t cols = dice.size(0, 4100);
  Params params = shape(rows, cols, dice.one_of(kDistributions));
  params.set("seed", dice.between(0, 999));
  return params;
}

}  // namespace bench::elementwise
