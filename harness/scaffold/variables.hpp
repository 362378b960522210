// How each language gets at a workload's arrays and parameters.
#pragma once

#include <string>
#include <vector>

#include "harness/scaffold/plugin_text.hpp"

namespace bench::scaffold {

struct Variable {
  /// Empty in Python.
  std::string type;
  std::string name;
  std::string value;
  /// An array of floats whose width is unknown to C, or has no arithmetic.
  bool needs_conversion = false;
};

/// The arrays, in the order of the declaration, and then the parameters.
std::vector<Variable> variables_of(const WorkloadInfo& workload, Language language);

/// The C, C++ or CUDA type of an element.
std::string element_type(DType dtype, Language language);

}  // namespace bench::scaffold
