#include "frameworks/cuda/activity.hpp"

#include "harness/core/error.hpp"

#ifdef BENCH_CUPTI_FOLDER

#include <cuda_occupancy.h>
#include <cupti.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "kernels/cuda/runtime.hpp"
#include "kernels/math.hpp"

namespace bench::cuda {
namespace {

// The records of CUDA 12.0. Later ones only add members at the end.
using KernelRecord = CUpti_ActivityKernel9;
using CopyRecord = CUpti_ActivityMemcpy5;
using FillRecord = CUpti_ActivityMemset4;
using MemoryRecord = CUpti_ActivityMemory3;

constexpr CUpti_ActivityKind kWork[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};

void* open_cupti() {
  const std::string name = "libcupti.so." + std::to_string(CUDART_VERSION / 1000);
  // By name first, which finds the copy that a Python library has loaded already.
  for (const char* folder : {"", BENCH_CUPTI_FOLDER "/", "/usr/local/cuda/lib64/",
                             "/usr/local/cuda/extras/CUPTI/lib64/"}) {
    if (void* library = dlopen((folder + name).c_str(), RTLD_NOW)) return library;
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

template <class Record>
Activity activity_of(const Record& record, const char* name, std::uint64_t bytes) {
  return {.name = name,
          .stream = record.streamId,
          .start_ns = record.start,
          .end_ns = record.end,
          .bytes = bytes};
}

Activity activity_of(const KernelRecord& kernel) {
  Activity activity = activity_of(kernel, kernel.name != nullptr ? kernel.name : "",
                                  kernel.staticSharedMemory + kernel.dynamicSharedMemory);
  activity.is_kernel = true;
  activity.grid = {kernel.gridX, kernel.gridY, kernel.gridZ};
  activity.block = {kernel.blockX, kernel.blockY, kernel.blockZ};
  activity.registers = kernel.registersPerThread;
  activity.occupancy = occupancy_of(kernel);
  return activity;
}

/// The device memory that is allocated, by address.
class Ledger {
 public:
  void add(const MemoryRecord& record) {
    if (record.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE ||
        record.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED ||
        record.memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_ARRAY) {
      unread_.emplace(+record.timestamp, record);
    }
  }

  /// The most that was held since the last call.
  double take_peak() {
    double peak = held_;
    for (const auto& [time, record] : std::exchange(unread_, {})) {
      const bool is_taken =
          record.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION;
      const double bytes = is_taken ? static_cast<double>(record.bytes) : 0;
      held_ += bytes - std::exchange(sizes_[+record.address], bytes);
      peak = std::max(peak, held_);
    }
    return peak;
  }

 private:
  std::multimap<std::uint64_t, MemoryRecord> unread_;
  std::map<std::uint64_t, double> sizes_;
  double held_ = 0;
};

/// CUPTI hands its buffers back on a thread of its own.
struct Collected {
  std::mutex mutex;
  std::vector<Activity> activities;
  std::optional<Ledger> ledger;
};

Collected& collected() {
  // Never destroyed, since that thread may outlive static objects.
  static Collected* const records = new Collected;
  return *records;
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
      all.activities.push_back(activity_of(*reinterpret_cast<KernelRecord*>(record)));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      const auto& copy = *reinterpret_cast<CopyRecord*>(record);
      all.activities.push_back(activity_of(copy, kind_of(copy), copy.bytes));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      const auto& fill = *reinterpret_cast<FillRecord*>(record);
      all.activities.push_back(activity_of(fill, "fill", fill.bytes));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMORY2 && all.ledger) {
      all.ledger->add(*reinterpret_cast<MemoryRecord*>(record));
    }
  }
  std::free(buffer);
}

void subscribe() {
  properties();  // Now, since CUPTI's thread needs them and must not call CUDA.
  check_cupti(BENCH_CUPTI(cuptiActivityRegisterCallbacks)(lend_buffer, take_buffer));
}

void flush() {
  check(cudaDeviceSynchronize(), "running the call");
  check_cupti(BENCH_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
}

}  // namespace

void count_allocations() {
  subscribe();
  check_cupti(BENCH_CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_MEMORY2));
  flush();
  const std::lock_guard lock(collected().mutex);
  collected().ledger.emplace();
}

ActivityRecorder::ActivityRecorder() {
  subscribe();
  for (const auto kind : kWork) check_cupti(BENCH_CUPTI(cuptiActivityEnable)(kind));
  take();
}

ActivityRecorder::~ActivityRecorder() {
  for (const auto kind : kWork) BENCH_CUPTI(cuptiActivityDisable)(kind);
}

ActivityRecord ActivityRecorder::take() {
  flush();
  Collected& all = collected();
  const std::lock_guard lock(all.mutex);
  ActivityRecord record{std::exchange(all.activities, {})};
  std::ranges::stable_sort(record.activities, {}, &Activity::start_ns);
  if (all.ledger) record.peak_memory_bytes = all.ledger->take_peak();
  return record;
}

}  // namespace bench::cuda

#else

namespace bench::cuda {

void count_allocations() {
  throw Unavailable("bench was built with a CUDA Toolkit that has no CUPTI");
}

ActivityRecorder::ActivityRecorder() { count_allocations(); }
ActivityRecorder::~ActivityRecorder() = default;
ActivityRecord ActivityRecorder::take() { return {}; }

}  // namespace bench::cuda

#endif
