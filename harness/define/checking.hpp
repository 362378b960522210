// What references share: which rows to compute, and checking on every thread.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "harness/core/workload.hpp"

namespace bench {

/// The rows that a reference computes, in rising order: all of them, or as many as `coverage`
/// affords, spread evenly with a fixed seed and including the first and the last.
std::vector<std::int64_t> covered_rows(std::int64_t rows, double multiply_adds_per_row,
                                       Coverage coverage);

using BlockCheck = std::function<void(std::int64_t begin, std::int64_t end, Verdict& verdict)>;

/// Runs `check` on each block of [0, count), in parallel, and merges what it finds in order.
Verdict check_blocks(std::int64_t count, std::int64_t block, const BlockCheck& check);

/// What a plain sum of `dim` products stays within, relative to its size.
inline double sum_tolerance(const ArraySpec& table) {
  return static_cast<double>(table.shape[1] + 32) * unit_roundoff(table.dtype);
}

/// "0.25 within 1.2e-07".
std::string within_text(double value, double allowed);

}  // namespace bench
