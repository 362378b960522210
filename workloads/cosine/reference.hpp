#pragma once

#include <memory>

#include "harness/core/workload.hpp"
#include "workloads/cosine/workload.hpp"

namespace bench::cosine {

std::unique_ptr<Reference> make_reference(const Arrays& inputs, Among among, Coverage coverage);

}  // namespace bench::cosine
