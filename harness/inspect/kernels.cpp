#include "harness/inspect/kernels.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "harness/core/error.hpp"
#include "harness/core/host.hpp"
#include "harness/inspect/fatbin.hpp"
#include "harness/inspect/kernel_name.hpp"
#include "kernels/math.hpp"

namespace bench::inspect {
namespace {

/// Of a thread's stack.
constexpr int kAlignment = 8;

/// A config's own implementations run by default too, but from files of their own.
bool is_in_executable(const Implementation& implementation) {
  return implementation.worker_command.empty();
}

std::filesystem::path binary_of(const Implementation& implementation) {
  if (is_in_executable(implementation)) return own_executable();
  if (implementation.binary.empty()) throw Unsupported("a Python library's PTX cannot be read");
  return implementation.binary;
}

/// The executable holds the kernels of every built-in.
bool belongs_to(const Implementation& implementation, const DeviceCode& code) {
  if (!is_in_executable(implementation)) return true;
  std::string stem = implementation.name;
  std::ranges::replace(stem, '-', '_');
  std::vector<std::string> sources = implementation.more_sources;
  sources.push_back("workloads/" + implementation.workload + "/" + stem);
  return std::ranges::any_of(sources, [&](const std::string& source) {
    return code.source.find(source) != std::string::npos;
  });
}

void add_kernels(std::vector<CompiledKernel>& kernels, const DeviceCode& code) {
  std::map<std::string, Resources> resources;
  if (!code.machine_code.empty()) resources = resources_in(code.machine_code);
  for (const PtxKernel& ptx : read_ptx(code.ptx)) {
    CompiledKernel& kernel = kernels.emplace_back(CompiledKernel{
        .ptx = ptx,
        .name = demangle(ptx.symbol).brief(),
        .architecture = code.architecture,
        .local_bytes = ptx.local_bytes,
    });
    const auto given = resources.find(ptx.symbol);
    if (given == resources.end()) continue;
    // The assembler may still move an array into registers, and adds spills to what is left.
    kernel.registers = given->second.registers;
    kernel.local_bytes = std::min(ptx.local_bytes, given->second.stack_bytes);
    kernel.spill_bytes =
        round_up(given->second.stack_bytes, kAlignment) - round_up(kernel.local_bytes, kAlignment);
  }
}

}  // namespace

std::vector<CompiledKernel> kernels_of(const Implementation& implementation, int newest) {
  const std::string binary =
      (std::ostringstream() << std::ifstream(binary_of(implementation)).rdbuf()).str();
  std::vector<CompiledKernel> kernels;
  for (const DeviceCode& code : device_code_in(binary, newest)) {
    if (belongs_to(implementation, code)) add_kernels(kernels, code);
  }
  if (kernels.empty()) {
    throw Unsupported(
        "it holds no PTX that can be read; give its .cu file, or build it with "
        "nvcc -lineinfo --no-compress -arch=sm_XX");
  }
  std::ranges::stable_sort(kernels, {}, &CompiledKernel::name);
  return kernels;
}

void keep_precision(std::vector<CompiledKernel>& kernels, DType precision) {
  std::set<std::string> of_this_precision;
  for (const CompiledKernel& kernel : kernels) {
    const KernelName name = demangle(kernel.ptx.symbol);
    if (name.precision() == precision) of_this_precision.insert(name.function);
  }
  std::erase_if(kernels, [&](const CompiledKernel& kernel) {
    const KernelName name = demangle(kernel.ptx.symbol);
    return name.precision().value_or(precision) != precision &&
           of_this_precision.contains(name.function);
  });
}

void keep_launched(std::vector<CompiledKernel>& kernels, const CallTrace& trace) {
  std::set<std::string> launched;
  for (const Launch& launch : trace.launches) launched.insert(launch.symbol);
  std::erase_if(
      kernels, [&](const CompiledKernel& kernel) { return !launched.contains(kernel.ptx.symbol); });
}

}  // namespace bench::inspect
