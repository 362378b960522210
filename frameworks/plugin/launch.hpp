#pragma once

#include <string>
#include <vector>

namespace bench {

/// How to launch a bare `__global__` function. Formulas may use parameters and knobs.
struct KernelLaunch {
  std::string workload;
  /// As C++ names them: "gemm", "ns::gemm<float, TILE>". A case takes the first that fits its
  /// types.
  std::vector<std::string> kernels;
  /// For each of a kernel's parameters, the name of an array or a formula.
  std::vector<std::string> arguments;
  /// One to three formulas each.
  std::vector<std::string> grid;
  std::vector<std::string> block;
  /// Bytes of dynamic shared memory.
  std::string shared = "0";
  /// A case for which one of these formulas is 0 is unsupported.
  std::vector<std::string> where;
};

}  // namespace bench
