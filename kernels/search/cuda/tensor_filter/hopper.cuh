// The instructions of sm_90a that the tiles use. Shared memory is named by its 32-bit address.
#pragma once

#include "kernels/search/cuda/tensor_filter/tile.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// The accumulators of a wgmma, as operands of an asm statement.
#define BENCH_FLOAT4(a, i) "+f"(a[i].x), "+f"(a[i].y), "+f"(a[i].z), "+f"(a[i].w)
#define BENCH_FLOAT4_X4(a, i) \
  BENCH_FLOAT4(a, i), BENCH_FLOAT4(a, i + 1), BENCH_FLOAT4(a, i + 2), BENCH_FLOAT4(a, i + 3)
#define BENCH_FLOAT4_X8(a, i) BENCH_FLOAT4_X4(a, i), BENCH_FLOAT4_X4(a, i + 4)
#define BENCH_DOTS(a) \
  BENCH_FLOAT4_X8(a, 0), BENCH_FLOAT4_X8(a, 8), BENCH_FLOAT4_X8(a, 16), BENCH_FLOAT4_X8(a, 24)

namespace bench::search::gpu::hopper {

__device__ inline void init_barrier(unsigned barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals));
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

/// The same place in another block of the cluster.
__device__ inline unsigned address_in_block(unsigned address, int block) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(block));
  return address;
}

__device__ inline void arrive_in_cluster(unsigned barrier) {
  asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(barrier) : "memory");
}

__device__ inline void arrive_expecting(unsigned barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

__device__ inline void wait(unsigned barrier, unsigned parity) {
  asm volatile(
      "{ .reg .pred done;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
      "@!done bra again; }" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

__device__ inline void copy_bulk(void* to, const void* from, int bytes, unsigned barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(shared_address(to)),
      "l"(from), "r"(bytes), "r"(barrier)
      : "memory");
}

/// To the same place, and the same barrier, in both blocks of a cluster.
__device__ inline void copy_bulk_to_both(void* to, const void* from, int bytes, unsigned barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
      "[%0], [%1], %2, [%3], %4;" ::"r"(shared_address(to)),
      "l"(from), "r"(bytes), "r"(barrier), "h"(std::uint16_t{0b11})
      : "memory");
}

/// The address field of a matrix descriptor. Adding n to it moves the operand on by n chunks.
__device__ inline unsigned describe(const void* chunks) {
  return (shared_address(chunks) & 0x3FFFF) / sizeof(uint4);
}

/// Starts 64 rows by 256 columns over 16 coordinates. By a whole warpgroup.
template <bool kAccumulate>
__device__ void multiply(Dots& dots, unsigned rows, unsigned columns) {
  // The 64-byte swizzle, and the chunks from eight points to the next eight.
  constexpr std::uint64_t kLayout = std::uint64_t{2} << 62 | std::uint64_t{8 * kChunksPerSlice}
                                                                 << 32;
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 "
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "
      "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, "
      "%36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, "
      "%53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69, "
      "%70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, %84, %85, %86, "
      "%87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102, %103,"
      " %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, "
      "%118, %119, %120, %121, %122, %123, %124, %125, %126, %127}, "
      "%128, %129, %130, 1, 1, 0, 0;"
      : BENCH_DOTS(dots)
      : "l"(kLayout | rows), "l"(kLayout | columns), "n"(int{kAccumulate}));
}

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

__device__ inline void commit_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int kPending>
__device__ void wait_for_all_but() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kPending) : "memory");
}

/// Names the results, so that the compiler reads none of them earlier.
__device__ inline void wait_for_products(Dots& dots) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" : BENCH_DOTS(dots)::"memory");
}

}  // namespace bench::search::gpu::hopper

#endif
