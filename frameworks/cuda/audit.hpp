#pragma once

#include "harness/core/device.hpp"

namespace bench::cuda {

/// Device::audit for a GPU: makes a call through `device.time`, and finds in the GPU's own record
/// what ran outside the clock.
Audit audit_call(Device& device, const Device::Action& prepare, const Device::Action& work,
                 ClockMode mode);

}  // namespace bench::cuda
