#pragma once

#include "harness/core/named.hpp"
#include "harness/doctor/finding.hpp"

namespace bench::doctor {

/// What is known of CUDA here.
struct CudaSurvey {
  /// From `build_facts`.
  Facts build;
  /// The machine facts of each GPU that this build can use, by `--device` number.
  std::vector<Facts> gpus;
  /// If there is none, why.
  std::string obstacle;
  /// The first GPU that the driver's own tool lists, whatever this build can use.
  std::optional<std::string> installed_gpu;
  /// The version of the compiler for .cu plug-ins.
  std::optional<std::string> nvcc;
};

CudaSurvey survey_cuda(std::optional<std::string> nvcc);

/// The toolkits against the driver, and each GPU against the architectures compiled for.
Findings examine_gpus(const CudaSurvey& survey);

}  // namespace bench::doctor
