#include "harness/inspect/warnings.hpp"

#include <fmt/core.h>

#include "harness/core/named.hpp"
#include "harness/core/text.hpp"

namespace bench::inspect {
namespace {

/// Displays allow about two seconds, and their cards are easily ten times slower than this one.
constexpr double kLongLaunchMs = 200;

std::vector<SourceLine> lines_of(const Sites& sites) {
  std::vector<SourceLine> lines;
  for (const auto& [line, count] : sites) {
    if (!line.file.empty() && line.line > 0) lines.push_back(line);
  }
  return lines;
}

int total_of(const Sites& sites) {
  int total = 0;
  for (const auto& [line, count] : sites) total += count;
  return total;
}

void warn_of_long_launches(std::vector<Warning>& warnings, const std::vector<Launch>& launches,
                           double limit_s) {
  Named<double> longest;
  for (const Launch& launch : launches) {
    const double* before = longest.find(launch.name);
    if (launch.seconds > (before != nullptr ? *before : limit_s)) {
      longest.set(launch.name, launch.seconds);
    }
  }
  for (const auto& [name, seconds] : longest) {
    warnings.push_back(
        {"long_launch", name,
         fmt::format("a launch took {}, which is over {}. A GPU that drives a display ends any "
                     "launch after about 2 s (\"the launch timed out and was terminated\"). Split "
                     "the work; built-ins do so under --max-launch-ms",
                     seconds_text(seconds), seconds_text(limit_s))});
  }
}

void warn_of_host_copies(std::vector<Warning>& warnings, const std::vector<Copy>& copies) {
  int count = 0;
  double bytes = 0;
  for (const Copy& copy : copies) {
    if (copy.kind != "host_to_device" && copy.kind != "device_to_host") continue;
    ++count;
    bytes += static_cast<double>(copy.bytes);
  }
  if (count == 0) return;
  warnings.push_back({"host_copy", "",
                      fmt::format("the timed call moves {} between host and GPU, in {} {}. Even a "
                                  "small copy can leave the GPU waiting for the host",
                                  bytes_text(bytes), count, count == 1 ? "copy" : "copies")});
}

}  // namespace

std::vector<Warning> warnings_about(const CompiledKernel& kernel, std::optional<DType> precision) {
  const PtxKernel& ptx = kernel.ptx;
  std::vector<Warning> warnings;
  if (precision == DType::f32 && !ptx.f64_arithmetic.empty()) {
    warnings.push_back(
        {"f64_arithmetic", kernel.name,
         fmt::format(
             "f64 arithmetic in an f32 case (instructions: {}). Consumer cards run it 32 or 64 "
             "times slower. Look for a literal such as 2. in place of 2.f",
             total_of(ptx.f64_arithmetic)),
         lines_of(ptx.f64_arithmetic)});
  }
  if (!ptx.allocations.empty()) {
    warnings.push_back({"device_malloc", kernel.name,
                        "threads call malloc or new. They queue for one heap of 8 MB, and get null "
                        "when it is full. Allocate in set-up, and give each thread its own part",
                        lines_of(ptx.allocations)});
  }
  if (kernel.local_bytes > 0) {
    warnings.push_back(
        {"local_memory", kernel.name,
         fmt::format("each thread keeps {} in local memory, which is as slow as global memory. An "
                     "array stays in registers only if every index is known when compiling",
                     bytes_text(static_cast<double>(kernel.local_bytes))),
         lines_of(ptx.local_accesses)});
  }
  if (kernel.spill_bytes > 0) {
    warnings.push_back(
        {"spills", kernel.name,
         fmt::format("its {} registers are too few, so each thread spills {} to local memory. Keep "
                     "fewer values alive, or loosen __launch_bounds__ or -maxrregcount",
                     *kernel.registers, bytes_text(static_cast<double>(*kernel.spill_bytes)))});
  }
  return warnings;
}

std::vector<Warning> warnings_about(const CallTrace& trace, std::optional<double> max_launch_ms) {
  std::vector<Warning> warnings;
  const double limit_ms = max_launch_ms > 0 ? *max_launch_ms : kLongLaunchMs;
  warn_of_long_launches(warnings, trace.launches, limit_ms / 1e3);
  warn_of_host_copies(warnings, trace.copies);
  return warnings;
}

}  // namespace bench::inspect
