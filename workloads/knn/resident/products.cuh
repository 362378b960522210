// The scores of a warp's 16 queries against one page of the training set, by either instruction.
#pragma once

#include "workloads/knn/resident/training_set.cuh"
#include "workloads/search/cuda_hopper.cuh"

namespace bench::knn::resident {

/// Lane 4g + t passes pairs of numbers: the t-th of query g, and then of query g + 8.
struct QueryOperand {
  /// The first eight coordinates, then the last eight.
  uint4 coordinates;
  uint2 extras;
};

/// Lane 4g + t gets the two members of each octet's t-th group: x and y for query g, z and w for
/// query g + 8.
using Scores = float4[kOctetsPerPage];

struct MmaProducts {
  static constexpr bool kCompiled = BENCH_HAS_MMA;

  __device__ static void publish_pages() {}
  template <int kLater>
  __device__ static void finish(Scores&) {}

  __device__ static void start(Scores& scores, const QueryOperand& queries, const Octet* page) {
    const int lane = lane_index();
#pragma unroll
    for (int i = 0; i < kOctetsPerPage; ++i) {
      const Octet& octet = page[i];
      scores[i] = search::multiply_add(
          queries.coordinates, {octet.coordinates[0][lane], octet.coordinates[1][lane]}, {});
      asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
          "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
          : "+f"(scores[i].x), "+f"(scores[i].y), "+f"(scores[i].z), "+f"(scores[i].w)
          : "r"(queries.extras.x), "r"(queries.extras.y), "r"(octet.extras[lane]));
    }
  }
};

/// All four warps of a warpgroup must call together.
struct WgmmaProducts {
#ifndef __CUDA_ARCH_FEAT_SM90_ALL
  static constexpr bool kCompiled = false;
#else
  static constexpr bool kCompiled = true;

  /// By each thread that wrote to them, before the barrier.
  __device__ static void publish_pages() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  __device__ static void start(Scores& scores, const QueryOperand& queries, const Octet* page) {
    search::hopper::begin_products();
    multiply<false>(scores, queries.coordinates, page[0].coordinates);
    // A product is 16 wide. Zeros cancel the coordinates that follow the extras.
    multiply<true>(scores, {queries.extras.x, queries.extras.y, 0, 0}, page[0].extras);
    search::hopper::commit_products();
  }

  /// Waits for these scores, but not for the `kLater` products that were started after them.
  template <int kLater>
  __device__ static void finish(Scores& scores) {
    search::hopper::wait_for_all_but<kLater>();
    asm volatile("" : BENCH_FLOAT4_X8(scores, 0)::"memory");
  }

 private:
  template <bool kAccumulate>
  __device__ static void multiply(Scores& scores, const uint4& queries, const void* rows) {
    // No swizzle. In units of 16 bytes: the step to the next matrix of an octet, and to the next
    // octet.
    constexpr std::uint64_t kLayout = sizeof(Matrix) / 16 << 16 | sizeof(Octet) / 16 << 32;
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 "
        "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
        "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, "
        "{%32, %33, %34, %35}, %36, %37, 1, 1, 0;"
        : BENCH_FLOAT4_X8(scores, 0)
        : "r"(queries.x), "r"(queries.y), "r"(queries.z), "r"(queries.w),
          "l"(kLayout | search::hopper::describe(rows)), "n"(int{kAccumulate}));
  }
#endif
};

}  // namespace bench::knn::resident
