#include "harness/define/checking.hpp"

#include <algorithm>
#include <numeric>
#include <sstream>

#include "harness/core/host.hpp"
#include "harness/core/text.hpp"
#include "harness/data/parallel.hpp"
#include "harness/data/random.hpp"
#include "kernels/math.hpp"

namespace bench {
namespace {

// A thread does about two billion plain float64 multiply-adds in a second.
constexpr double kNormalWorkPerThread = 2e9;
constexpr double kBriefWorkPerThread = 2e8;
constexpr double kFewestRows = 8;

}  // namespace

std::vector<std::int64_t> covered_rows(std::int64_t rows, double multiply_adds_per_row,
                                       Coverage coverage) {
  const double work =
      usable_threads() * (coverage == Coverage::brief ? kBriefWorkPerThread : kNormalWorkPerThread);
  const double affordable = std::max(kFewestRows, work / std::max(1.0, multiply_adds_per_row));
  if (coverage == Coverage::full || affordable >= static_cast<double>(rows)) {
    std::vector<std::int64_t> all(rows);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  // One row from each of `count` stretches, so that no long run of rows goes unseen.
  const auto count = static_cast<std::int64_t>(affordable);
  const auto stretch_start = [&](std::int64_t stretch) {
    return stretch * (rows / count) + std::min(stretch, rows % count);
  };
  const Random random(rows);
  std::vector<std::int64_t> sample(count);
  for (std::int64_t i = 0; i < count; ++i) {
    sample[i] = stretch_start(i) + random.below(stretch_start(i + 1) - stretch_start(i), i);
  }
  sample.front() = 0;
  sample.back() = rows - 1;
  return sample;
}

Verdict check_blocks(std::int64_t count, std::int64_t block, const BlockCheck& check) {
  std::vector<Verdict> parts(ceil_div(count, block));
  for_each_block(count, block, [&](std::int64_t begin, std::int64_t end) {
    Verdict part;  // On this thread's stack: neighbours in `parts` share cache lines.
    check(begin, end, part);
    parts[begin / block] = std::move(part);
  });
  Verdict whole;
  for (const Verdict& part : parts) whole.merge(part);
  return whole;
}

std::string within_text(double value, double allowed) {
  std::ostringstream text;
  text.precision(2);
  text << exact_text(value) << " within " << allowed;
  return text.str();
}

}  // namespace bench
