#include "harness/core/registry.hpp"
#include "workloads/cosine/cuda_exact.hpp"

namespace bench::cosine {
namespace {

const Registration kFused(Implementation{
    .workload = "cosine",
    .name = "cuda-fused",
    .device = "cuda",
    .summary = "tiles in shared memory, with the selection fused in",
    .setup = setup_by_precision<ExactSearch>,
    .more_sources = {"workloads/cosine/cuda_exact.cu"},
});

}  // namespace
}  // namespace bench::cosine
