#pragma once

#include <cstdint>
#include <memory>

#include "harness/core/workload.hpp"
#include "workloads/ragged/slice.hpp"

namespace bench::ragged {

/// How much a slice takes.
struct Taken {
  std::int64_t lists = 0;
  std::int64_t values = 0;
};

/// The offsets must be valid. Throws UsageError for an index past a list's end.
Taken count_taken(const Arrays& inputs, const Slice& slice);

/// Covers every row.
std::unique_ptr<Reference> make_reference(const Arrays& inputs, const Slice& slice);

}  // namespace bench::ragged
