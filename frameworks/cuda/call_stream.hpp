#pragma once

#include <cuda_runtime_api.h>

#include "harness/core/implementation.hpp"

namespace bench::cuda {

inline cudaStream_t stream_of(const Call& call) { return static_cast<cudaStream_t>(call.stream); }

}  // namespace bench::cuda
