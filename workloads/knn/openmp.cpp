#include "harness/core/registry.hpp"
#include "workloads/knn/by_index.hpp"

namespace bench::knn {
namespace {

const Registration kOpenMp(Implementation{
    .workload = "knn",
    .name = "openmp",
    .device = "cpu",
    .summary = "SIMD tiles of rounded products rule out most rows; the rest are measured exactly",
    .setup = setup_by_precision<ByIndex>});

}  // namespace
}  // namespace bench::knn
