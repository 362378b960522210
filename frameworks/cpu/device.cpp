// The host as a device. Copies, fills and hashes use one thread: a spinning team of ours would slow
// a library that has its own.

#include "harness/core/device.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <list>
#include <thread>

#include "frameworks/cpu/caches.hpp"
#include "frameworks/cpu/usage.hpp"
#include "harness/core/error.hpp"
#include "harness/core/host.hpp"
#include "harness/core/registry.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/worker/tripwire.hpp"
#include "kernels/cpu/memory.hpp"
#include "kernels/cpu/simd.hpp"

namespace bench::cpu {
namespace {

class CpuDevice final : public Device {
 public:
  CpuDevice() {
    require_room = [](double bytes) { require_host_memory(bytes, "a buffer"); };
  }

  std::shared_ptr<std::byte> allocate(std::int64_t bytes) override { return allocate_bytes(bytes); }

  void upload(void* target, const void* host, std::int64_t bytes) override {
    std::copy_n(static_cast<const char*>(host), bytes, static_cast<char*>(target));
  }
  void download(void* host, const void* source, std::int64_t bytes) override {
    upload(host, source, bytes);
  }
  void fill(void* target, unsigned char byte, std::int64_t bytes) override {
    std::fill_n(static_cast<unsigned char*>(target), bytes, byte);
  }
  void copy(void* target, const void* source, std::int64_t bytes) override {
    upload(target, source, bytes);
  }
  void evict(const std::vector<ArrayView>& arrays) override {
    for (const ArrayView& array : arrays) flush_from_caches(array.data, array.bytes());
  }

  std::uint64_t fingerprint(const ArrayViews& arrays) override {
    std::uint64_t hash = 0;
    for (const auto& [name, array] : arrays) {
      hash = XXH3_64bits_withSeed(array.data, array.bytes(), hash);
    }
    return hash;
  }

  void* stream() const override { return nullptr; }
  bool is_host() const override { return true; }
  bool has_watchdog() const override { return false; }

  Timing time(const Action& prepare, const Action& work, ClockMode /*mode*/) override {
    // Before the poison, so that reading a file for each thread does not cool the caches.
    const double others_queued = other_threads_queued_seconds();
    prepare();
    const double queued = own_queued_seconds();
    const Stopwatch watch;
    work();
    Timing timing{.seconds = watch.seconds()};
    // A wait longer than the call must have fallen just outside the clock.
    if (const double waited = own_queued_seconds() - queued; waited < timing.seconds) {
      timing.waited_seconds = waited;
    }
    timing.others_waited_seconds = std::max(0.0, other_threads_queued_seconds() - others_queued);
    return timing;
  }

  void count_memory() override { memory_before_ = held_memory_bytes(); }

  /// Seals the outputs as the call returns, so that a thread which is still at work is caught.
  Audit audit(const Action& prepare, const Action& work, ClockMode /*mode*/,
              const ArrayViews& outputs) override {
    // Work that needs longer leaves the outputs unfinished, and fails the check of the answer.
    constexpr std::chrono::milliseconds kPatience(2);
    prepare();
    const bool knows_peak = memory_before_ && forget_peak_memory();
    work();
    std::list<Tripwire> seals;
    for (const auto& [name, array] : outputs) {
      seals.emplace_back(array.data, array.bytes(), Tripwire::Access::write);
    }
    std::this_thread::sleep_for(kPatience);

    Audit audit;
    if (knows_peak) audit.peak_memory_bytes = std::max(0.0, peak_memory_bytes() - *memory_before_);
    auto seal = seals.begin();
    for (const auto& [name, array] : outputs) {
      if ((seal++)->touched() == nullptr) continue;
      audit.late_work = fmt::format(
          "a thread wrote to {} after the call returned. Wait for every thread before returning",
          name);
    }
    return audit;
  }

 private:
  std::optional<double> memory_before_;
};

DeviceInfo describe_cpu(int /*number*/) {
  try {
    return {{{"simd", std::string(simd_name(simd_in_use()))}}};
  } catch (const std::invalid_argument& cause) {
    throw UsageError(cause.what());
  }
}

const Registration kCpu(DeviceKind{
    .name = "cpu",
    .describe = describe_cpu,
    .open = [](int) { return std::make_unique<CpuDevice>(); },
});

}  // namespace
}  // namespace bench::cpu
