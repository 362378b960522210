#pragma once

// What `bench inspect` finds out about one implementation on one case.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/result.hpp"
#include "harness/inspect/ptx.hpp"

namespace bench::inspect {

struct CompiledKernel {
  PtxKernel ptx;
  std::string name;
  /// 90 for sm_90.
  int architecture = 0;
  /// For each thread. Without machine code, registers and spills are not known.
  std::optional<int> registers;
  std::int64_t local_bytes = 0;
  std::optional<std::int64_t> spill_bytes;
};

struct Launch {
  std::string symbol;
  std::string name;
  /// From the start of the call's first work on the GPU.
  double start_s = 0;
  double seconds = 0;
  std::array<int, 3> grid{};
  std::array<int, 3> block{};
  int registers = 0;
  /// For each block, static and dynamic together.
  std::int64_t shared_bytes = 0;
  /// The share of a multiprocessor's threads that these resources allow at once.
  double occupancy = 0;
};

struct Copy {
  /// host_to_device, device_to_host, device_to_device, host_to_host, or fill.
  std::string kind;
  double start_s = 0;
  double seconds = 0;
  std::int64_t bytes = 0;
};

/// All that one call did on the GPU, in order of start.
struct CallTrace {
  std::vector<Launch> launches;
  std::vector<Copy> copies;
};

struct Warning {
  /// f64_arithmetic, device_malloc, local_memory, spills, long_launch or host_copy.
  std::string kind;
  /// Empty for a copy.
  std::string kernel;
  std::string message;
  std::vector<SourceLine> lines;
};

struct Inspection {
  /// Which case and implementation, and whether it could be inspected at all.
  Result result;
  std::vector<CompiledKernel> kernels;
  std::optional<CallTrace> trace;
  std::vector<Warning> warnings;
  /// Why the code or the call could not be looked at.
  std::vector<std::string> notes;
};

}  // namespace bench::inspect
