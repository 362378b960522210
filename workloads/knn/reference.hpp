#pragma once

#include <cstdint>
#include <memory>

#include "harness/core/workload.hpp"
#include "workloads/knn/workload.hpp"

namespace bench::knn {

std::unique_ptr<Reference> make_reference(const Arrays& inputs, std::int64_t k, Metric metric,
                                          Coverage coverage);

}  // namespace bench::knn
