// The worker's side of `bench inspect`: makes one call, and lists what it did on the GPU. CUPTI
// watches the driver, so it sees a Python library's kernels as it does ours. It is opened only now,
// because bench must start where it is missing.

#include <nlohmann/json.hpp>

#include "harness/core/error.hpp"
#include "harness/worker/serve.hpp"

#ifdef BENCH_CUPTI_FOLDER

#include <cuda_occupancy.h>
#include <cupti.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <string>

#include "frameworks/cuda/runtime.hpp"
#include "harness/core/math.hpp"

namespace bench::cuda {
namespace {

using Json = nlohmann::ordered_json;

// The records of CUDA 12.0. Later ones only add members at the end.
using KernelRecord = CUpti_ActivityKernel9;
using CopyRecord = CUpti_ActivityMemcpy5;
using FillRecord = CUpti_ActivityMemset4;

constexpr CUpti_ActivityKind kWatched[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                           CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};

void* open_cupti() {
  const std::string name = "libcupti.so." + std::to_string(CUDART_VERSION / 1000);
  // By name first, which finds the copy that a Python library has loaded already.
  for (const std::string& path : {name, BENCH_CUPTI_FOLDER "/" + name}) {
    if (void* library = dlopen(path.c_str(), RTLD_NOW)) return library;
  }
  throw Unavailable(name + " was not found; add the CUDA Toolkit's CUPTI to LD_LIBRARY_PATH");
}

template <class Function>
Function* cupti_function(const char* name) {
  static void* const library = open_cupti();
  void* const function = dlsym(library, name);
  if (function == nullptr) throw Unavailable(std::string("this CUPTI has no ") + name);
  return reinterpret_cast<Function*>(function);
}

#define BENCH_CUPTI(name) cupti_function<decltype(name)>(#name)

void check_cupti(CUptiResult status) {
  if (status == CUPTI_SUCCESS) return;
  const char* words = "an unknown error";
  BENCH_CUPTI(cuptiGetResultString)(status, &words);
  throw Unavailable(std::string("CUPTI cannot watch this GPU: ") + words);
}

/// CUPTI hands its buffers back on a thread of its own.
struct Collected {
  std::mutex mutex;
  std::vector<KernelRecord> kernels;
  std::vector<CopyRecord> copies;
  std::vector<FillRecord> fills;
};

Collected& collected() {
  static Collected records;
  return records;
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *bytes = 1 << 20;
  *buffer = static_cast<std::uint8_t*>(std::calloc(*bytes, 1));
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*bytes*/, std::size_t used) {
  Collected& all = collected();
  const std::lock_guard lock(all.mutex);
  const auto next = BENCH_CUPTI(cuptiActivityGetNextRecord);
  for (CUpti_Activity* record = nullptr; next(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      all.kernels.push_back(*reinterpret_cast<KernelRecord*>(record));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      all.copies.push_back(*reinterpret_cast<CopyRecord*>(record));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      all.fills.push_back(*reinterpret_cast<FillRecord*>(record));
    }
  }
  std::free(buffer);
}

double occupancy_of(const KernelRecord& kernel) {
  const cudaOccDeviceProp device(properties());
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = device.maxThreadsPerBlock;
  function.numRegs = kernel.registersPerThread;
  function.sharedSizeBytes = kernel.staticSharedMemory;
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = kernel.dynamicSharedMemory;
  const cudaOccDeviceState state;
  const int threads = kernel.blockX * kernel.blockY * kernel.blockZ;
  cudaOccResult fit{};
  cudaOccMaxActiveBlocksPerMultiprocessor(&fit, &device, &function, &state, threads,
                                          kernel.dynamicSharedMemory);
  const int warps = fit.activeBlocksPerMultiprocessor * ceil_div(threads, device.warpSize);
  return static_cast<double>(warps * device.warpSize) / device.maxThreadsPerMultiprocessor;
}

const char* kind_of(const CopyRecord& copy) {
  switch (copy.copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return "host_to_device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return "device_to_host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
      return "host_to_host";
    default:
      return "device_to_device";
  }
}

Json describe(const Collected& all) {
  std::uint64_t origin = std::numeric_limits<std::uint64_t>::max();
  for (const auto& record : all.kernels) origin = std::min(origin, +record.start);
  for (const auto& record : all.copies) origin = std::min(origin, +record.start);
  for (const auto& record : all.fills) origin = std::min(origin, +record.start);
  const auto timed = [&](const auto& record, Json entry) {
    entry["start_s"] = 1e-9 * static_cast<double>(record.start - origin);
    entry["seconds"] = 1e-9 * static_cast<double>(record.end - record.start);
    return entry;
  };

  Json reply{{"launches", Json::array()}, {"copies", Json::array()}};
  for (const KernelRecord& kernel : all.kernels) {
    reply["launches"].push_back(
        timed(kernel, {{"symbol", kernel.name != nullptr ? kernel.name : ""},
                       {"grid", {+kernel.gridX, +kernel.gridY, +kernel.gridZ}},
                       {"block", {+kernel.blockX, +kernel.blockY, +kernel.blockZ}},
                       {"registers", +kernel.registersPerThread},
                       {"shared_bytes", kernel.staticSharedMemory + kernel.dynamicSharedMemory},
                       {"occupancy", occupancy_of(kernel)}}));
  }
  for (const CopyRecord& copy : all.copies) {
    reply["copies"].push_back(timed(copy, {{"kind", kind_of(copy)}, {"bytes", +copy.bytes}}));
  }
  for (const FillRecord& fill : all.fills) {
    reply["copies"].push_back(timed(fill, {{"kind", "fill"}, {"bytes", +fill.bytes}}));
  }
  return reply;
}

Json list_launches(Session& session, const Json& /*request*/) {
  check(cudaDeviceSynchronize(), "finishing earlier work");
  check_cupti(BENCH_CUPTI(cuptiActivityRegisterCallbacks)(lend_buffer, take_buffer));
  for (const auto kind : kWatched) check_cupti(BENCH_CUPTI(cuptiActivityEnable)(kind));
  session.run();
  check(cudaDeviceSynchronize(), "running the call");
  check_cupti(BENCH_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  for (const auto kind : kWatched) check_cupti(BENCH_CUPTI(cuptiActivityDisable)(kind));

  Collected& all = collected();
  const std::lock_guard lock(all.mutex);
  Json reply = describe(all);
  all.kernels.clear();
  all.copies.clear();
  all.fills.clear();
  return reply;
}

const RequestHandler kListLaunches("list_launches", list_launches);

}  // namespace
}  // namespace bench::cuda

#else

const bench::RequestHandler kListLaunches(
    "list_launches", [](bench::Session&, const nlohmann::ordered_json&) -> nlohmann::ordered_json {
      throw bench::Unavailable("bench was built with a CUDA Toolkit that has no CUPTI");
    });

#endif
