#include "harness/core/registry.hpp"
#include "workloads/knn/cuda_exact.hpp"

namespace bench::knn {
namespace {

const Registration kFused(Implementation{
    .workload = "knn",
    .name = "cuda-fused",
    .device = "cuda",
    .summary = "tiles in shared memory, with the selection fused in",
    .setup = setup_by_precision<ExactSearch>,
    .more_sources = {"workloads/knn/cuda_exact.cu"},
});

}  // namespace
}  // namespace bench::knn
