// The parameter types of a bare kernel, which the compiler itself is made to tell.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/dtype.hpp"

namespace bench {

struct KernelParameter {
  /// As the compiler has it: "float const*".
  std::string text;
  bool is_pointer = false;
  /// Of what a pointer points at.
  bool is_const = false;
  /// Of the value, or of the numbers that a pointer leads to: f32 for float4*. Empty for void, and
  /// for a struct or an enum.
  std::optional<DType> type;
};

struct Signature {
  /// The kernel's, for the driver.
  std::string symbol;
  std::vector<KernelParameter> parameters;
};

/// CUDA text that includes `source` and makes the signatures of `kernels` show in its PTX. They
/// are spelt out in the names of variables, so that macros, typedefs and templates are resolved.
std::string signature_probe(const std::filesystem::path& source,
                            const std::vector<std::string>& kernels);

/// From the uncompressed fatbin of that text, in the same order. Throws UsageError for a function
/// that is not `__global__`.
std::vector<Signature> read_signatures(const std::filesystem::path& fatbin,
                                       const std::vector<std::string>& kernels);

}  // namespace bench
