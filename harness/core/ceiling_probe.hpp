#pragma once

#include <functional>

#include "harness/core/ceilings.hpp"
#include "harness/core/device.hpp"

namespace bench {

/// Measures an open device, with this many CPU threads. Sets the rates and `cache_bytes`.
using CeilingProbe = std::function<Ceilings(Device&, int threads)>;

/// By kind of device. Each framework adds its own as the program starts.
inline Named<CeilingProbe>& ceiling_probes() {
  static Named<CeilingProbe> probes;
  return probes;
}

}  // namespace bench
