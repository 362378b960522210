#pragma once

// nvcc leaves the device code of each .cu file in the host binary, as PTX and as machine code for
// each architecture. NVIDIA's own reader, cuobjdump, is missing from many toolkits.

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace bench::inspect {

/// One source file, compiled for one architecture. The views are into the binary's bytes.
struct DeviceCode {
  /// As nvcc was given it. Empty without -lineinfo.
  std::string source;
  /// 90 for sm_90 and sm_90a.
  int architecture = 0;
  std::string_view ptx;
  /// Empty where the driver is to compile the PTX.
  std::string_view machine_code;
};

inline constexpr int kAnyArchitecture = std::numeric_limits<int>::max();

/// For each source file of a program, library or fatbin that has uncompressed PTX, the code of the
/// newest architecture up to `newest`, or failing that the oldest.
std::vector<DeviceCode> device_code_in(std::string_view binary, int newest);

/// What the assembler gave a kernel, for each thread.
struct Resources {
  int registers = 0;
  /// Local arrays and spilled registers.
  std::int64_t stack_bytes = 0;
};

/// By symbol.
std::map<std::string, Resources> resources_in(std::string_view machine_code);

}  // namespace bench::inspect
