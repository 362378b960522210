// The scores of a warp's 16 queries against one page of the rows.
#pragma once

#include "kernels/search/cuda/tensor_filter/hopper.cuh"
#include "kernels/search/cuda/tiny_set/shared_rows.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

namespace bench::search::gpu::tiny {

/// Lane 4g + t passes pairs of numbers: the t-th of query g, and then of query g + 8.
struct QueryOperand {
  /// The first eight coordinates, then the last eight.
  uint4 coordinates;
  uint2 extras;
};

/// Lane 4g + t gets the two members of each octet's t-th group: x and y for query g, z and w for
/// query g + 8.
using Scores = float4[kOctetsPerPage];

/// All four warps of a warpgroup must call together.
class Products {
 public:
  __device__ explicit Products(const Octet* octets)
      : first_(uniform(hopper::describe(octets) | kMatrixStep << 16)) {}

  /// By each thread that wrote to them, before the barrier.
  __device__ static void publish_pages() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  __device__ void multiply(Scores& scores, const QueryOperand& queries, int page) const {
    const unsigned extras = first_ + page * kOctetsPerPage * kOctetStep;
    hopper::begin_products();
    start<false>(scores, queries.coordinates, extras + kMatrixStep);
    // A product is 16 wide. Zeros cancel the coordinates that follow the extras.
    start<true>(scores, {queries.extras.x, queries.extras.y, 0, 0}, extras);
    hopper::commit_products();
    asm volatile("wgmma.wait_group.sync.aligned 0;"
                 : BENCH_FLOAT4_X8(scores, 0), BENCH_FLOAT4_X8(scores, 8)::"memory");
  }

 private:
  /// A descriptor without swizzle holds these two steps, in units of 16 bytes.
  static constexpr unsigned kMatrixStep = sizeof(Matrix) / 16;
  static constexpr unsigned kOctetStep = sizeof(Octet) / 16;

  template <bool kAccumulate>
  __device__ static void start(Scores& scores, const uint4& queries, unsigned rows) {
    asm volatile(
        "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
        "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
        "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, "
        "%36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, "
        "%53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
        "{%64, %65, %66, %67}, %68, %69, 1, 1, 0;"
        : BENCH_FLOAT4_X8(scores, 0), BENCH_FLOAT4_X8(scores, 8)
        : "r"(queries.x), "r"(queries.y), "r"(queries.z), "r"(queries.w),
          "l"(std::uint64_t{kOctetStep} << 32 | rows), "n"(int{kAccumulate}));
  }

  /// The low word of the first octet's descriptor.
  unsigned first_;
};

}  // namespace bench::search::gpu::tiny

#endif
