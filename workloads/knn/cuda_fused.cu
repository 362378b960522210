#include "harness/core/registry.hpp"
#include "kernels/cuda/runtime.hpp"
#include "workloads/knn/by_index.hpp"

namespace bench::knn {
namespace {

template <class T>
struct Fused final : ByIndex<T> {
  explicit Fused(const Problem& problem) : ByIndex<T>(problem, cuda::current_device()) {}
};

const Registration kFused(Implementation{
    .workload = "knn",
    .name = "cuda-fused",
    .device = "cuda",
    .summary = "a filter on tensor cores, then exact distances to the few rows left",
    .setup = setup_by_precision<Fused>,
    .more_sources = search_sources({"brute_force/brute", "radix_select/", "tiny_set/", "small_set/",
                                    "group_scan"}),
});

}  // namespace
}  // namespace bench::knn
