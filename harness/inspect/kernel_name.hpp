#pragma once

#include <optional>
#include <string>

#include "harness/core/dtype.hpp"

namespace bench::inspect {

struct KernelName {
  /// With its namespaces: "bench::knn::exact::merge_slices".
  std::string function;
  /// With their brackets, or empty.
  std::string template_arguments;
  std::string parameters;

  /// Without namespaces and parameters: "merge_slices<float>".
  std::string brief() const;

  /// Of float and double, the one that its template arguments name, or else its parameters. Empty
  /// for both or neither.
  std::optional<DType> precision() const;
};

KernelName demangle(const std::string& symbol);

}  // namespace bench::inspect
