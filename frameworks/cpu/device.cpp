// The host as a device. Caches are left warm, as they are for a kernel that is called in a loop.
// Copies and fills use one thread: a spinning team of ours would slow a library with its own.

#include "harness/core/device.hpp"

#include <algorithm>

#include "frameworks/cpu/memory.hpp"
#include "frameworks/cpu/simd.hpp"
#include "harness/core/registry.hpp"
#include "harness/core/stopwatch.hpp"

namespace bench::cpu {
namespace {

class CpuDevice final : public Device {
 public:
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

  void* stream() const override { return nullptr; }
  bool is_host() const override { return true; }
  bool has_watchdog() const override { return false; }

  Timing time(const Action& prepare, const Action& work, Hold /*hold*/) override {
    prepare();
    const Stopwatch watch;
    work();
    return {.seconds = watch.seconds()};
  }
};

const Registration kCpu(DeviceKind{
    .name = "cpu",
    .describe = [](int) { return DeviceInfo{{{"simd", std::string(simd_name(simd_in_use()))}}}; },
    .open = [](int) { return std::make_unique<CpuDevice>(); },
});

}  // namespace
}  // namespace bench::cpu
