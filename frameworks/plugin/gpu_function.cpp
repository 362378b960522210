#include "frameworks/plugin/gpu_function.hpp"

#include "harness/core/error.hpp"

#if BENCH_HAS_CUDA
#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <memory>

#include "kernels/cuda/runtime.hpp"
#endif

namespace bench::gpu {

#if BENCH_HAS_CUDA

namespace {

/// The runtime loads a fatbin only from CUDA 12.8 on. The driver is not linked, since bench must
/// start without one; the runtime has opened it by now.
#define BENCH_DRIVER(name) \
  reinterpret_cast<decltype(&(name))>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))

void check_driver(CUresult status, const char* doing) {
  if (status == CUDA_SUCCESS) return;
  const char* text = "unknown error";
  BENCH_DRIVER(cuGetErrorString)(status, &text);
  throw std::runtime_error(std::string("CUDA error while ") + doing + ": " + text);
}

int attribute_of(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  check_driver(BENCH_DRIVER(cuFuncGetAttribute)(&value, which, function), "asking about a kernel");
  return value;
}

void require_within(const std::string& what, std::uint64_t wanted, std::uint64_t most) {
  if (wanted <= most) return;
  throw Unsupported("it needs " + std::to_string(wanted) + " " + what +
                    ", and on this GPU it can have " + std::to_string(most));
}

void require_launchable(CUfunction function, const Geometry& geometry) {
  const cudaDeviceProp& gpu = cuda::properties();
  const auto& [grid, block, shared_bytes] = geometry;
  if (std::ranges::count(block, 0) > 0) throw Unsupported("its block has no threads");
  for (int axis = 0; axis < 3; ++axis) {
    const std::string along = std::string(" along ") + "xyz"[axis];
    require_within("blocks" + along, grid.at(axis), gpu.maxGridSize[axis]);
    require_within("threads" + along, block.at(axis), gpu.maxThreadsDim[axis]);
  }
  // This one allows for the kernel's registers and launch bounds.
  require_within("threads in a block", std::uint64_t{block[0]} * block[1] * block[2],
                 attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  require_within(
      "bytes of shared memory",
      std::uint64_t{shared_bytes} + attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
      gpu.sharedMemPerBlockOptin);
}

}  // namespace

Function load_function(const std::filesystem::path& fatbin, const std::string& symbol,
                       const Geometry& geometry) {
  CUmodule loaded = nullptr;
  check_driver(BENCH_DRIVER(cuModuleLoad)(&loaded, fatbin.c_str()), "loading the kernel");
  const std::shared_ptr<CUmod_st> module(loaded, BENCH_DRIVER(cuModuleUnload));
  CUfunction function = nullptr;
  check_driver(BENCH_DRIVER(cuModuleGetFunction)(&function, loaded, symbol.c_str()),
               "finding the kernel");
  require_launchable(function, geometry);
  // Without this a launch gets at most 48 KiB.
  check_driver(
      BENCH_DRIVER(cuFuncSetAttribute)(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                       static_cast<int>(geometry.shared_bytes)),
      "asking for shared memory");

  const auto launch = BENCH_DRIVER(cuLaunchKernel);
  return [module, function, geometry, launch](void** arguments, void* stream) {
    const auto& [grid, block, shared_bytes] = geometry;
    if (std::ranges::count(grid, 0) > 0) return;
    check_driver(launch(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                        shared_bytes, static_cast<CUstream>(stream), arguments, nullptr),
                 "launching the kernel");
  };
}

#undef BENCH_DRIVER

#else

Function load_function(const std::filesystem::path& /*fatbin*/, const std::string& /*symbol*/,
                       const Geometry& /*geometry*/) {
  throw Unavailable("this bench was built without CUDA");
}

#endif

}  // namespace bench::gpu
