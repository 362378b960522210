#pragma once

#include <memory>

#include "harness/core/workload.hpp"

namespace bench::elementwise {

/// Covers every element: computing one costs no more than comparing it.
std::unique_ptr<Reference> make_reference(const Arrays& inputs);

}  // namespace bench::elementwise
